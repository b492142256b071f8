"""Put a new capture in a page's place, and take everyone's marks along."""

from msgspec.structs import replace

from midashi.page import read_page
from midashi.structure import (
    Layer,
    Structure,
)
from midashi.wording import counted
from midashi_workbench.importing.alignment import Alignment
from midashi_workbench.importing.freezing import Staged
from midashi_workbench.store.annotations import (
    GOLD,
    Annotation,
    Merge,
    Status,
    authors,
    read_annotation,
    revising,
)
from midashi_workbench.store.datasets import SNAPSHOT_FILE, Dataset, PageEntry
from midashi_workbench.store.gold_status import LayerWork, layer_digest, page_standings

LOST_IN_REPORT = 20


def replace_page(
    dataset: Dataset, earlier: PageEntry, staged: Staged, copy_id: str
) -> tuple[PageEntry, str]:
    """Put a new capture in a page's place. The old one stays as a removed page, with all marks."""
    facts = ("id", "site", "site_guessed", "split", "category", "query")
    entry = replace(staged.entry, **{name: getattr(earlier, name) for name in facts})
    entry = replace(entry, url=entry.url or earlier.url)
    if entry.text_sha256 == earlier.text_sha256:
        dataset.adopt_page(entry.id, staged.folder)
        dataset.add_entries([entry])
        return entry, "its text is the same, so all marks stay"

    # All is worked out before anything is written, so that an interruption finds the marks at home.
    alignment = Alignment(dataset.page(entry.id), read_page(staged.folder / SNAPSHOT_FILE))
    people_first = sorted(authors(dataset, entry.id), key=GOLD.__eq__)
    notes = [f"the earlier capture is kept as the removed page {copy_id}"]
    records = {}
    for author in people_first:
        record = read_annotation(dataset, entry.id, author)
        records[author], about = _moved_record(record, author, alignment, copy_id)
        notes += about
    before = page_standings(dataset, entry.id)

    dataset.set_aside(entry.id, copy_id)
    dataset.adopt_page(entry.id, staged.folder)
    dataset.add_entries([entry])
    for author, record in records.items():
        if author == GOLD:
            merges = _moved_merges(before, page_standings(dataset, entry.id), record.marks)
            record = replace(record, merges=merges)
        with revising(dataset, entry.id, author) as draft:
            draft.advance(record, "Captured again")
    return entry, "; ".join(notes)


def _moved_record(
    record: Annotation, author: str, alignment: Alignment, copy_id: str
) -> tuple[Annotation, list[str]]:
    """The record on the new capture, and what to tell about it."""
    marks, lost = alignment.move(record.marks)
    reopened = {
        layer: Status("in progress")
        for layer, status in record.status.items()
        if status.state == "done" and (alignment.gained_text or lost.get(layer))
    }
    note, told = record.note, []
    if listed := [f"{layer}: {quote}" for layer, quotes in lost.items() for quote in quotes]:
        note = "\n".join([note, f"Not found in the new capture (see {copy_id}):", *listed]).strip()
        rest = ["the rest in the record's note"] * (len(listed) > LOST_IN_REPORT)
        shown = ", ".join([*listed[:LOST_IN_REPORT], *rest])
        told.append(f"{counted(len(listed), 'mark')} of {author} not found ({shown})")
    if reopened:
        told.append(f"{author}'s {', '.join(reopened)} need checking, and are in progress")
    text_sha256, status = alignment.new.text_sha256, record.status | reopened
    return replace(record, text_sha256=text_sha256, marks=marks, status=status, note=note), told


def _moved_merges(
    before: dict[Layer, LayerWork], after: dict[Layer, LayerWork], gold: Structure
) -> dict[Layer, Merge]:
    """Moving its spans neither edits merged gold nor puts it out of date."""
    merges = {}
    for layer, was in before.items():
        if merge := was.gold.merges.get(layer):
            if not was.is_out_of_date:
                revisions = {name: r.revision for name, r in after[layer].people.items()}
                merge = replace(merge, inputs=after[layer].inputs, revisions=revisions)
            if merge.result == layer_digest(was.gold.marks, layer):
                merge = replace(merge, result=layer_digest(gold, layer))
            merges[layer] = merge
    return merges
