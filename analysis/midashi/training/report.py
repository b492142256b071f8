"""A table of systems' scores on the labelled pages, by corpus and language."""

from collections import defaultdict

from midashi.page import Page
from midashi.scoring import METRICS, Matching, Scores, scorer
from midashi.structure import Structure
from midashi.training.corpora import LabelledPage

REPORTED = {
    "today": ("headings", "page_pairs", "segments", "bcubed", "content", "perfect_lists"),
    "more-titles": ("headings", "page_pairs"),
    "more-repeats": ("items", "repeats"),
    "content-2026": ("content_words",),
    "headings-2018": ("headings",),
    "headings-2007": ("headings",),
    "hierarchy": ("page_pairs",),
    "records": ("records", "perfect_lists"),
    "segments": ("bcubed",),
    "all-layers": ("headings", "items", "repeats"),
}
BY_LANGUAGE = ("today",)
EXACT = ("all-layers", "more-repeats")


class Report:
    def __init__(self) -> None:
        self._scores: dict[tuple[str, str, str], dict[str, list[Scores]]] = defaultdict(dict)
        self._systems: dict[str, None] = {}

    def add(self, system: str, source: LabelledPage, page: Page, answer: Structure) -> None:
        """Corpora are matched leniently, as their own scorer does, but for those of `EXACT`."""
        matching: Matching = "exact" if source.corpus in EXACT else "lenient"
        self._systems[system] = None
        languages = ["", source.language] if source.corpus in BY_LANGUAGE else [""]
        for metric in (METRICS[name] for name in REPORTED.get(source.corpus, ())):
            if source.gold.has(metric.layer) and answer.has(metric.layer):
                judge = scorer(page, source.gold, metric.layer, matching)
                scores = judge.details(answer) if metric.in_details else judge.score(answer)
                for language in languages:
                    row = self._scores[source.corpus, metric.name, language]
                    row.setdefault(system, []).append(scores)

    def markdown(self) -> str:
        rows = [["Corpus", "Metric", "Pages", *self._systems]]
        rows.append(["---"] * len(rows[0]))
        for corpus, names in REPORTED.items():
            for key in sorted(
                (k for k in self._scores if k[0] == corpus), key=lambda k: (names.index(k[1]), k[2])
            ):
                metric, scores = METRICS[key[1]], self._scores[key]
                values = [metric.over(scores.get(system, ())) for system in self._systems]
                cells = ["" if value is None else f"{value:.3f}" for value in values]
                pages = str(max(map(len, scores.values())))
                rows.append([", ".join(filter(None, key[::2])), metric.label, pages, *cells])
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
