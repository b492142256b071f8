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
    Status,
    authors,
    read_annotation,
    revising,
)
from midashi_workbench.store.datasets import SNAPSHOT_FILE, Dataset, PageEntry
from midashi_workbench.store.gold_status import PageLayer, page_layers
from midashi_workbench.store.provenance import Provenance, layer_digest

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
    before = page_layers(dataset, entry.id)

    dataset.set_aside(entry.id, copy_id)
    dataset.adopt_page(entry.id, staged.folder)
    dataset.add_entries([entry])
    for author, record in records.items():
        if author == GOLD:
            merges = _moved_merges(before, page_layers(dataset, entry.id), record.marks)
            record = replace(record, provenance=record.provenance | merges)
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
    before: dict[Layer, PageLayer], after: dict[Layer, PageLayer], gold: Structure
) -> dict[Layer, Provenance]:
    """Moving its spans neither edits merged gold nor puts it out of date."""
    merges = {}
    for layer, was in before.items():
        if (merge := was.gold.provenance.get(layer)) and merge.rule:
            if not was.changed:
                merge = replace(merge, inputs=after[layer].inputs)
            if merge.digest == layer_digest(was.gold.marks, layer):
                merge = replace(merge, digest=layer_digest(gold, layer))
            merges[layer] = merge
    return merges
