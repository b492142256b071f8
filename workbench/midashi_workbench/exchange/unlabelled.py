"""What an export leaves without gold, and why."""

from collections import defaultdict
from collections.abc import Sequence

from midashi.wording import counted
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.gold_status import GoldStatus
from midashi_workbench.store.open_set import PageSelection

_REASONS = {
    GoldStatus.OUT_OF_DATE: "out of date, since marks have changed after the merge",
    GoldStatus.TO_MERGE: "marked by several people and not merged",
    GoldStatus.WAITING: "waiting for an annotator",
    GoldStatus.IN_PROGRESS: "still in progress",
    GoldStatus.SKIPPED: "skipped",
}
_UNMARKED = "No gold, as nobody has marked anything"


def export_notes(pages: PageSelection, most: int) -> list[str]:
    """What to tell whoever exports them."""
    dataset, notes = pages.dataset, pages.notes
    if dataset.manifest.split_locked and (
        held_out := sum(e.split == "open" for e in pages.entries)
    ):
        notes.append(f"The export holds {counted(held_out, 'page')} of the locked open set.")
    return notes + unlabelled(dataset, pages.entries, most)


def unlabelled(
    dataset: Dataset, entries: Sequence[PageEntry], most: int | None = None
) -> list[str]:
    """A sentence for each reason, which names up to `most` of its pages."""
    pages: defaultdict[str, list[str]] = defaultdict(list)
    marked = dataset.marked_page_ids()
    for entry in entries:
        status = read_gold(dataset, entry.id).status if entry.id in marked else {}
        for cause, reason in _REASONS.items():
            if layers := ", ".join(layer for layer in status if status[layer] is cause):
                pages[f"No gold for {layers} ({reason})"].append(entry.id)
        if set(status.values()) <= {GoldStatus.NONE}:
            pages[_UNMARKED].append(entry.id)
    return [
        f"{reason}, on {counted(len(ids), 'page')}: {', '.join(ids[:most])}"
        + ("." if ids == ids[:most] else " and others.")
        for reason, ids in sorted(pages.items())
    ]
