"""Cross-validate the learned system by site, or rebuild its shipped model.

python -m tests.benchmarks.learned corpora [--layer LAYER]... [--cache DIR] [--beside] [--rebuild]
"""

import pickle
import time
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from midashi.scoring import METRICS, Scorer, Scores, scorer
from midashi.structure import LAYERS, Layer, Structure
from midashi.systems import BUILT_IN, load_system
from midashi.systems.base import page_key
from midashi.systems.learned import pipeline
from midashi.systems.learned.model import SHIPPED, Forests, Model, encode_model, shipped_model
from tests.benchmarks.learned_drills import drills
from tests.benchmarks.learned_pages import FOLDS, RECAST, Source, lessons, sources

DRILLS, DRILL_WEIGHT = 200, 0.25
REAL = ("headings", "pairs", "page_pairs", "repeats", "segments", "bcubed")
REPORTED = {
    "headings-2018": ("headings",),
    "headings-2007": ("headings",),
    "hierarchy": ("page_pairs", "headings", "scopes"),
    RECAST: ("page_pairs",),
    "records": ("records", "perfect_lists"),
    "segments": ("segments", "bcubed"),
    "real-ja": REAL,
    "real-en": REAL,
}

Results = dict[tuple[str, Layer], list[Scores]]
"""Each page's scores, by corpus and layer."""


class Prepared(NamedTuple):
    source: Source
    key: str
    description: pipeline.Description
    lessons: list[pipeline.Taught]
    scorers: dict[Layer, Scorer]


def prepare(corpora: Path, layers: Collection[Layer], cache: Path | None = None) -> list[Prepared]:
    """The pages that have gold for any of the layers. Delete the cache when features change."""
    file = cache and cache / f"{'-'.join(layers)}.pickle"
    if file and file.exists():
        return pickle.loads(file.read_bytes())
    prepared = []
    for source in sources(corpora):
        labelled = [layer for layer in layers if getattr(source.gold, layer) is not None]
        if not labelled or not (page := source.page()).lines:
            continue
        description = pipeline.describe(page)
        taught = [
            (description if copy is page else pipeline.describe(copy), gold, weight)
            for copy, gold, weight in lessons(source, page)
        ]
        matching = "exact" if source.corpus.startswith("real") else "lenient"
        scorers = {layer: scorer(page, source.gold, layer, matching) for layer in labelled}
        prepared.append(Prepared(source, page_key(page.text_sha256), description, taught, scorers))
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(prepared))
    return prepared


@cache
def _drills() -> list[pipeline.Taught]:
    return [(pipeline.describe(page), gold, DRILL_WEIGHT) for page, gold in drills(DRILLS)]


def fitted(pages: list[Prepared], layers: Collection[Layer]) -> Forests:
    """Those layers afresh, beside the shipped model's others."""
    taught = [lesson for page in pages for lesson in page.lessons]
    taught += _drills() if "headings" in layers else []
    start = {} if len(layers) == len(LAYERS) else shipped_model().forests
    return pipeline.fit(taught, start, layers, afresh=True)


def out_of_fold(
    pages: list[Prepared], layers: Collection[Layer]
) -> Iterator[tuple[Prepared, Structure]]:
    for fold in range(FOLDS):
        forests = fitted([page for page in pages if page.source.fold != fold], layers)
        for page in pages:
            if page.source.fold == fold:
                yield page, pipeline.predict(page.description, forests)


def scored(answers: Iterator[tuple[Prepared, Structure]]) -> Results:
    results: Results = defaultdict(list)
    for page, answer in answers:
        for layer, judge in page.scorers.items():
            if getattr(answer, layer) is not None:
                results[page.source.corpus, layer].append(judge.score(answer))
    return results


def print_figures(columns: dict[str, Results]) -> None:
    print("| Pages | Figure |", " | ".join(columns), "|")
    print("|---" * (2 + len(columns)) + "|")
    for corpus, names in REPORTED.items():
        for metric in (METRICS[name] for name in names):
            values = [
                metric.over(each.get((corpus, metric.layer), ())) for each in columns.values()
            ]
            if values[0] is not None:
                cells = ["" if value is None else f"{value:.3f}" for value in values]
                print(f"| {corpus} | {metric.label} |", " | ".join(cells), "|")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--layer", action="append", choices=LAYERS, help="Default: all.")
    parser.add_argument("--cache", type=Path, help="A folder that keeps the features between runs.")
    parser.add_argument("--beside", action="store_true", help="Score the other systems too.")
    parser.add_argument("--rebuild", action="store_true", help="Replace the shipped model.")
    options = parser.parse_args()
    layers = [layer for layer in LAYERS if layer in (options.layer or LAYERS)]
    pages = prepare(options.corpora, layers, options.cache)
    if options.rebuild:
        forests = fitted(pages, layers)
        kept = shipped_model().trained_on if options.layer else frozenset()
        SHIPPED.write_bytes(encode_model(Model(forests, kept | {page.key for page in pages})))
        print(f"Wrote {SHIPPED} ({SHIPPED.stat().st_size // 1000} kB).")
        return
    columns = {"learned": scored(out_of_fold(pages, layers))}
    for name in [name for name in BUILT_IN if options.beside and name != "learned"]:
        system = load_system(name)
        columns[name] = scored(
            (page, system(page.source.page()))
            for page in pages
            if page.scorers.keys() & system.layers
        )
    print_figures(columns)
    print(f"\n{time.process_time():.0f} CPU-seconds.")


if __name__ == "__main__":
    main()
