"""Store merged marks as gold. People's own marks are only ever read."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as replace_gold
from typing import Literal

from msgspec.structs import replace

from midashi.agreement.merging import by_majority, by_unanimity
from midashi.agreement.votes import LayerVotes
from midashi.batch import ALL_CORES, Failure, Workers, map_pages
from midashi.page import Page
from midashi.reporting.table import Cell, Table
from midashi.structure import LAYERS, Layer, Structure
from midashi_workbench.store.annotations import GOLD, Annotation, Draft, revising
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.store.gold import with_layers
from midashi_workbench.store.gold_status import GoldStatus, PageLayer, made_how, marked_layers
from midashi_workbench.store.provenance import MergeMethod, Provenance, layer_digest

MergeRule = Literal["majority", "unanimity"]
RULES = {"majority": by_majority, "unanimity": by_unanimity}

Answers = Mapping[Layer, Mapping[str, Structure]]
"""For each layer, the finished marks by who made them."""


@dataclass
class MergeReport:
    rule: MergeRule
    outcomes: dict[tuple[str, Layer], str] = field(default_factory=dict)
    """By page and layer."""
    problems: list[str] = field(default_factory=list)

    def table(self) -> Table:
        counts = Counter((outcome, layer) for (_, layer), outcome in self.outcomes.items())
        layers = [layer for layer in LAYERS if any(layer == used for _, used in counts)]
        rows: list[list[Cell]] = [
            [outcome, *(counts[outcome, layer] for layer in layers)]
            for outcome in sorted(set(self.outcomes.values()), key=lambda o: (o != "Merged", o))
        ]
        return Table(f"Merge by {self.rule}", ["Pages", *map(str.capitalize, layers)], rows)


def merge_dataset(
    dataset: Dataset,
    rule: MergeRule,
    layers: Sequence[Layer] = LAYERS,
    split: Split | None = None,
    *,
    replace_any: bool = False,
    without: Collection[str] = (),
    workers: Workers = ALL_CORES,
) -> MergeReport:
    """Merge what everyone has finished. Only `replace_any` touches gold that no rule made."""
    by_page, problems = marked_layers(dataset, layers, split, without)
    report = MergeReport(rule, problems=problems)
    ready: dict[str, list[PageLayer]] = {}
    for page_id, found in by_page.items():
        # Under unanimity the headings decide whether the page is kept at all.
        headings_first = rule == "unanimity" and found[0].layer == "headings"
        for standing in found:
            if obstacle := _obstacle(standing, found[0] if headings_first else standing):
                report.outcomes[page_id, standing.layer] = obstacle
            else:
                ready.setdefault(page_id, []).append(standing)
    tasks = [
        (dataset.snapshot_path(page_id), (rule, {s.layer: s.answers for s in found}))
        for page_id, found in ready.items()
    ]
    for page_id, merged in zip(ready, map_pages(_merged, tasks, workers), strict=True):
        if isinstance(merged, Failure):
            report.problems.append(f"{page_id}: {merged.message}")
            continue
        with revising(dataset, page_id, GOLD) as draft:
            for standing in ready[page_id]:
                marks = merged.get(standing.layer)
                outcome = _store(draft, standing, marks, rule, replace_any)
                report.outcomes[page_id, standing.layer] = outcome
    return report


def advance_gold(
    draft: Draft, standing: PageLayer, marks: Structure, rule: MergeMethod, adjudicator: str = ""
) -> None:
    """Make merged marks the next revision, noting what they were made from."""
    digest = layer_digest(marks, standing.layer)
    made = Provenance(rule=rule, adjudicator=adjudicator, inputs=standing.inputs, digest=digest)
    credit = made.credit(standing.layer)
    draft.advance(with_layers(draft.current, marks, made), credit[0].upper() + credit[1:])


def gold_kind(gold: Annotation, layer: Layer) -> str:
    """How a layer of the gold record came about; empty if it has none."""
    status = made_how(gold, layer)
    return "" if status is GoldStatus.NONE else status


def _obstacle(standing: PageLayer, deciding: PageLayer) -> str:
    if len(standing.people) == 1 and standing.answers and not standing.changed:
        return "One annotator: nothing to merge"
    if standing.waiting_for or deciding.waiting_for:
        return "Waiting for annotators"
    return "Fewer than two finished: adjudicate" if len(standing.answers) < 2 else ""


def _merged(page: Page, task: tuple[MergeRule, Answers]) -> dict[Layer, Structure]:
    """Nothing, for a page that the rule leaves out."""
    rule, by_layer = task
    merged = {}
    for layer, answers in by_layer.items():
        marks = RULES[rule](LayerVotes(page, answers, layer))
        if marks is None:
            return {}
        merged[layer] = marks
    return merged


def _store(
    draft: Draft, standing: PageLayer, marks: Structure | None, rule: MergeRule, replace_any: bool
) -> str:
    layer, record = standing.layer, draft.current
    kind = gold_kind(record, layer)
    if kind and kind not in RULES and not replace_any:
        return f"Kept the {kind} gold"
    if marks is None:
        if kind:
            draft.advance(_without(record, layer), f"Withdrew the {layer}: not unanimous")
        return "Left out: headings or scopes differ"
    if kind == rule and not replace_gold(standing, gold=record).changed:
        return "Already merged"
    advance_gold(draft, standing, marks, rule)
    return "Merged"


def _without(record: Annotation, layer: Layer) -> Annotation:
    return replace(
        record,
        marks=replace(record.marks, **{layer: None}),
        status={other: status for other, status in record.status.items() if other != layer},
        provenance={other: made for other, made in record.provenance.items() if other != layer},
    )
