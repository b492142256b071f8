"""Make gold of people's marks by a rule: first a plan, and then all of it or nothing."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from msgspec.structs import replace

from midashi.agreement.merging import by_majority, by_unanimity
from midashi.agreement.votes import LayerVotes
from midashi.batch import ALL_CORES, Failure, Workers, map_pages
from midashi.errors import MidashiError
from midashi.page import Page
from midashi.reporting.table import Cell, Table
from midashi.structure import LAYER_FIELDS, LAYERS, Layer, Structure
from midashi_workbench.store.annotations import GOLD, Annotation, Draft, revising
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.store.gold import with_layers
from midashi_workbench.store.gold_status import (
    GoldStatus,
    PageLayer,
    made_how,
    marked_layers,
    page_layers,
)
from midashi_workbench.store.provenance import MergeMethod, Provenance, layer_digest
from midashi_workbench.teamwork.labels import layer_label, status_label
from midashi_workbench.translation import t

MergeRule = Literal["majority", "unanimity"]
RULES = {"majority": by_majority, "unanimity": by_unanimity}

MADE_BY_RULE = frozenset((GoldStatus.MAJORITY, GoldStatus.UNANIMITY))
MADE_BY_PEOPLE = frozenset((GoldStatus.IMPORTED, GoldStatus.EDITED, GoldStatus.ADJUDICATED))

Answers = Mapping[Layer, Mapping[str, Structure]]
"""For each layer, the finished marks by who made them."""


class GoldChange(NamedTuple):
    before: PageLayer
    marks: Structure | None
    """None withdraws the gold."""

    @property
    def loses_gold(self) -> bool:
        """Whether it replaces or withdraws any but a rule's gold that is out of date."""
        made = made_how(self.before.gold, self.before.layer)
        return made in MADE_BY_PEOPLE or self.before.status in MADE_BY_RULE


@dataclass
class MergePlan:
    dataset: Dataset
    rule: MergeRule
    outcomes: dict[tuple[str, Layer], str] = field(default_factory=dict)
    """By page and layer."""
    changes: dict[str, list[GoldChange]] = field(default_factory=dict)
    """By page."""
    problems: list[str] = field(default_factory=list)

    @property
    def pages_losing_gold(self) -> list[str]:
        return [id for id, changes in self.changes.items() if any(c.loses_gold for c in changes)]

    def table(self) -> Table:
        counts = Counter((outcome, layer) for (_, layer), outcome in self.outcomes.items())
        layers = self._layers()
        rows: list[list[Cell]] = [
            [outcome, *(counts[outcome, layer] for layer in layers)]
            for outcome in sorted(set(self.outcomes.values()), key=lambda o: (o != t("Merged"), o))
        ]
        title = t("Merge by {rule}", rule=status_label(GoldStatus(self.rule)))
        return Table(title, [t("Pages"), *map(layer_label, layers)], rows)

    def pages_table(self) -> Table:
        """The pages that change, those that lose gold first."""
        layers = self._layers()
        rows = [
            [page_id, *(self.outcomes.get((page_id, layer), "") for layer in layers)]
            for page_id in dict.fromkeys([*self.pages_losing_gold, *self.changes])
        ]
        return Table(t("Pages that change"), [t("Page"), *map(layer_label, layers)], rows)

    def carry_out(self) -> None:
        """Refuses if any of the marks or gold that the plan rests on have changed."""
        with self.dataset.workspace.transaction():
            for page_id, changes in self.changes.items():
                now = page_layers(self.dataset, page_id)
                if any(_grounds(now[c.before.layer]) != _grounds(c.before) for c in changes):
                    message = t("Nothing was merged: {page} has changed meanwhile.", page=page_id)
                    raise MidashiError(message)
                with revising(self.dataset, page_id, GOLD) as draft:
                    for before, marks in changes:
                        if marks is None:
                            summary = f"Withdrew the {before.layer}: not unanimous"
                            draft.advance(_without(draft.current, before.layer), summary)
                        else:
                            advance_gold(draft, before, marks, self.rule)

    def _layers(self) -> list[Layer]:
        used = {layer for _, layer in self.outcomes}
        return [layer for layer in LAYERS if layer in used]


def merge_dataset(
    dataset: Dataset,
    rule: MergeRule,
    layers: Sequence[Layer] = LAYERS,
    split: Split | None = None,
    *,
    pages: Collection[str] | None = None,
    replace_merged: bool = False,
    replace_any: bool = False,
    dry_run: bool = False,
    without: Collection[str] = (),
    workers: Workers = ALL_CORES,
) -> MergePlan:
    """Merge what everyone has finished. People's own marks are only ever read.

    Gold that a page has is kept, unless a rule made it and it is out of date. `replace_merged`
    gives up the gold of the other rule, and `replace_any` all gold. A `dry_run` stores nothing.
    """
    if pages is not None:
        wanted = {dataset.entry(page_id).id for page_id in pages}
        without = {*without, *(entry.id for entry in dataset.entries() if entry.id not in wanted)}
    by_page, problems = marked_layers(dataset, layers, split, without)
    plan = MergePlan(dataset, rule, problems=problems)
    due: dict[str, list[PageLayer]] = {}
    for page_id, found in by_page.items():
        # Under unanimity the headings decide whether the page is kept at all.
        deciding = [found[0]] if rule == "unanimity" and found[0].layer == "headings" else []
        for marked in found:
            if reason := _not_ready(marked, deciding) or _kept(
                marked, rule, replace_merged, replace_any
            ):
                plan.outcomes[page_id, marked.layer] = reason
            else:
                due.setdefault(page_id, []).append(marked)
    tasks = [
        (dataset.snapshot_path(page_id), (rule, dict(_answers(by_page[page_id]))))
        for page_id in due
    ]
    for page_id, merged in zip(due, map_pages(_merged, tasks, workers), strict=True):
        if isinstance(merged, Failure):
            plan.problems.append(f"{page_id}: {merged.message}")
            continue
        for marked in due[page_id]:
            change = GoldChange(marked, merged.get(marked.layer))
            plan.outcomes[page_id, marked.layer] = _outcome(change)
            if change.marks is not None or change.loses_gold:
                plan.changes.setdefault(page_id, []).append(change)
    if not dry_run:
        plan.carry_out()
    return plan


def advance_gold(
    draft: Draft, marked: PageLayer, marks: Structure, rule: MergeMethod, adjudicator: str = ""
) -> None:
    """Make merged marks the next revision, noting what they were made from."""
    digest = layer_digest(marks, marked.layer)
    made = Provenance(rule=rule, adjudicator=adjudicator, inputs=marked.inputs, digest=digest)
    credit = made.credit(marked.layer)
    draft.advance(with_layers(draft.current, marks, made), credit[0].upper() + credit[1:])


def _not_ready(marked: PageLayer, deciding: Sequence[PageLayer]) -> str:
    if len(marked.people) == 1 and marked.answers and not marked.changed:
        return t("One annotator: nothing to merge")
    if any(each.waiting_for for each in (marked, *deciding)):
        return t("Waiting for annotators")
    return t("Fewer than two finished: adjudicate") if len(marked.answers) < 2 else ""


def _kept(marked: PageLayer, rule: MergeRule, replace_merged: bool, replace_any: bool) -> str:
    if marked.status is GoldStatus(rule):
        return t("Already merged")
    made = made_how(marked.gold, marked.layer)
    is_kept = made in MADE_BY_PEOPLE or (marked.status in MADE_BY_RULE and not replace_merged)
    return t("Kept the {kind} gold", kind=status_label(made)) if is_kept and not replace_any else ""


def _outcome(change: GoldChange) -> str:
    if not change.loses_gold:
        return t("Left out: headings or scopes differ") if change.marks is None else t("Merged")
    kind = status_label(made_how(change.before.gold, change.before.layer))
    if change.marks is None:
        return t("Withdrew the {kind} gold: headings or scopes differ", kind=kind)
    return t("Replaced the {kind} gold", kind=kind)


def _answers(found: Sequence[PageLayer]) -> Iterator[tuple[Layer, Mapping[str, Structure]]]:
    """With the headings even if their gold is kept, since they may leave the page out."""
    return ((marked.layer, marked.answers) for marked in found if len(marked.answers) > 1)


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


def _grounds(marked: PageLayer) -> object:
    return marked.gold, marked.version, marked.waiting_for


def _without(record: Annotation, layer: Layer) -> Annotation:
    unlabelled = {name: getattr(Structure(), name) for name in LAYER_FIELDS[layer]}
    return replace(
        record,
        marks=replace(record.marks, **unlabelled),
        status={other: status for other, status in record.status.items() if other != layer},
        provenance={other: made for other, made in record.provenance.items() if other != layer},
    )
