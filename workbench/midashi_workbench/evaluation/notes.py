"""What a reader must know before believing a table."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from shlex import quote

from midashi.scoring import Matching
from midashi.scoring.metrics import Average
from midashi.structure import Layer
from midashi.wording import counted
from midashi_workbench.evaluation.layout import Layout
from midashi_workbench.evaluation.results import Evaluation
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.store.gold import pages_with_gold
from midashi_workbench.store.gold_status import GoldStatus

NAMES_SHOWN = 8


def layer_notes(evaluation: Evaluation, layer: Layer) -> list[str]:
    return [
        *_on_systems(evaluation, layer),
        *_on_gold(evaluation, layer),
        *_on_what_is_left_out(evaluation, layer),
    ]


def all_notes(evaluation: Evaluation, layers: Iterable[Layer] = ()) -> list[str]:
    layers = layers or evaluation.layers
    return list(dict.fromkeys(note for layer in layers for note in layer_notes(evaluation, layer)))


def problems(evaluation: Evaluation) -> list[str]:
    """Each page that failed or is damaged, with the cause."""
    return [
        *(f"{system} failed on {page}: {cause}" for system, page, cause in evaluation.failures),
        *(f"{page} is damaged: {cause}" for page, cause in evaluation.damaged.items()),
    ]


def stored_answers(evaluation: Evaluation) -> list[str]:
    """No part of the tables, which are the same whenever the answers were made."""
    return [
        f"{counted(count, 'answer')} of {system} came from the store. "
        f"To ask again: midashi systems forget {quote(system)}"
        for system, count in evaluation.stored.items()
        if count
    ]


def why_empty(evaluation: Evaluation) -> str:
    """For an evaluation that has no table to give."""
    pages = f"{evaluation.split} page" if evaluation.split else "page"
    name = evaluation.dataset.name
    if evaluation.pages:
        layers = sorted({layer for page in evaluation.pages for layer in page.gold_authors})
        return (
            f"The gold of {name} has {', '.join(layers)}. "
            f"On those pages, {' or '.join(evaluation.systems)} gives no answer for any of it."
        )
    if evaluation.selection.blind:
        return f"The pages of {name} are not scored for you while you are to mark them blind."
    if evaluation.without_gold:
        return f"No {pages} of {name} has current gold: merge or adjudicate its annotators' marks."
    if evaluation.damaged:
        return f"No {pages} of {name} that has gold can be read."
    return why_no_gold(evaluation.dataset, evaluation.split)


def why_no_gold(dataset: Dataset, split: Split | None, layer: Layer | None = None) -> str:
    """The split is drawn for the user, whose first finished pages may all be in the other set."""
    pages = f"{split} page" if split else "page"
    wanted = f"finished {layer}" if layer else "a finished layer"
    lack = f"No {pages} of {dataset.name} has {wanted} yet."
    others = [entry for entry in dataset.entries() if split and entry.split != split]
    if found := list(pages_with_gold(dataset, others, layer)):
        return (
            f"{lack} The {found[0].split} set has {counted(len(found), 'such page')}. Mark more "
            f"pages, or move a site to the {split} set on the Datasets screen, under Splits."
        )
    return f"{lack} Mark {layer or 'a page'} on the Annotate screen, then press Done."


def scoring_rule(matching: Matching, average: Average) -> str:
    """For titles."""
    return f"({matching} matching{', macro average' * (average == 'macro')})"


def signature_text(signature: Mapping[str, str], layout: Layout) -> str:
    parts = {**signature, "average": layout.average}
    if layout.statistics:
        parts["seed"] = str(layout.seed)
    parts["systems"] = parts.pop("systems")
    return signature_line(parts)


def signature_line(parts: Mapping[str, str]) -> str:
    return "; ".join(f"{key} {value}" for key, value in parts.items())


def _on_systems(evaluation: Evaluation, layer: Layer) -> Iterator[str]:
    for system in evaluation.systems_on(layer):
        name, pages = evaluation.labels[system], evaluation.pages_of(system, layer)
        if seen := sum(
            evaluation.source(system).has_seen(page.entry.text_sha256) for page in pages
        ):
            yield (
                f"{name} was trained or tuned on {seen} of the {counted(len(pages), 'page')} "
                "(Seen), which is no test of it."
            )
        if failed := [page.entry.id for page in pages if page.by_system[system].failure]:
            yield f"{name} failed on {_named(failed)}, counted as all Miss."
        kinds = (page.by_system[system].error_counts[layer] for page in pages)
        if unplaced := sum(counts.get("not on the page", 0) for counts in kinds):
            yield f"{name} gave {counted(unplaced, 'heading')} not on the page, counted as Fa."
        if system.startswith("@"):
            own = sum(f"@{page.gold_authors[layer]}" == system for page in pages)
            yield f"{name} is scored on the pages they finished. " + (
                f"On {counted(own, 'page')}, their own marks are the gold."
                if own
                else "Gold that was merged from their marks flatters them."
            )


def _on_gold(evaluation: Evaluation, layer: Layer) -> Iterator[str]:
    assisted: Counter[str] = Counter()
    for page in evaluation.pages:
        assisted.update(page.assisted.get(layer, {}))
    proposed = assisted.pop("", 0)
    for system, marks in sorted(assisted.items()):
        yield f"The gold holds {counted(marks, 'mark')} suggested by {system}, which flatters it."
    if proposed:
        yield f"The gold holds {counted(proposed, 'mark')} proposed from annotators' own marks."


def _on_what_is_left_out(evaluation: Evaluation, layer: Layer) -> Iterator[str]:
    unscored = sum(
        max((score.unscored.get(layer, 0) for score in page.by_system.values()), default=0)
        for page in evaluation.pages
    )
    if unscored:
        marks = counted(unscored, "gold mark")
        yield f"Not scored: {marks} with no visible text, or beyond the limits of partial gold."
    if unmerged := evaluation.without_gold.get((layer, GoldStatus.TO_MERGE)):
        yield f"Not scored, as several people's marks are unmerged: {_named(unmerged)}."
    if outdated := evaluation.without_gold.get((layer, GoldStatus.OUT_OF_DATE)):
        yield f"Not scored, as the merged gold is out of date: {_named(outdated)}."
    yield from evaluation.selection.notes
    if evaluation.damaged:
        yield f"Not scored, as a file is damaged: {_named(list(evaluation.damaged))}."


def _named(pages: Sequence[str]) -> str:
    more = f" and {len(pages) - NAMES_SHOWN} more" if len(pages) > NAMES_SHOWN else ""
    return f"{counted(len(pages), 'page')} ({', '.join(pages[:NAMES_SHOWN])}{more})"
