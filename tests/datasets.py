"""Datasets, gold and people's marks for tests, written straight to the store."""

from functools import partial
from hashlib import sha256

from msgspec.structs import replace

from midashi.page import parse_page
from midashi.structure import Heading, Structure
from midashi_workbench.store.annotations import Status, update_annotation
from midashi_workbench.store.datasets import Dataset, PageEntry, write_page_files
from midashi_workbench.store.gold import with_layers
from midashi_workbench.store.provenance import Provenance

TITLE, PART = Heading((0, 5), (0, 20)), Heading((9, 13), (9, 20))
GOLD = Structure(headings=(TITLE, PART))


def write_gold(dataset, page_id, marks, source):
    """Store the labelled layers as finished gold, keeping the record's other layers."""
    change = partial(with_layers, marks=marks, provenance=Provenance(source=source))
    return update_annotation(dataset, page_id, "gold", change, source)


def add_page(dataset, page_id, markup, split="closed", gold=None):
    data = markup.encode()
    page = parse_page(data)
    write_page_files(dataset.snapshot_path(page_id).parent, data, data)
    entry = PageEntry(
        id=page_id,
        title=page.title,
        site=f"{page_id}.example",
        split=split,
        text_sha256=page.text_sha256,
        text_length=len(page.text),
        snapshot_sha256=sha256(data).hexdigest(),
    )
    dataset.add_entries([entry])
    if gold:
        write_gold(dataset, page_id, gold, "test")


def small_dataset(workspace, name="small"):
    """Each page has two headings; `tags` finds both on a and c, and misses the second on b."""
    dataset = Dataset(workspace, name)
    for page_id, tag, split in (("a", "h2", "closed"), ("b", "b", "closed"), ("c", "h2", "open")):
        markup = f"<h1>Title</h1><p>text</p><{tag}>Part</{tag}><p>about {page_id}.</p>"
        add_page(dataset, page_id, markup, split, GOLD)
    return dataset


def mark(dataset, page_id, person, marks, state="done", layers=("headings",), **fields):
    """Store a person's marks, with `layers` in that state."""

    def change(record):
        status = record.status | dict.fromkeys(layers, Status(state))
        return replace(record, marks=marks, status=status, **fields)

    return update_annotation(dataset, page_id, person, change)
