"""Know a new capture of a page, and take everyone's marks along to it."""

from collections.abc import Collection, Iterator
from itertools import chain, islice

from msgspec.structs import replace

from midashi.page import IMAGE, Page, read_page
from midashi.page.assets import is_url
from midashi.structure import Layer, Structure
from midashi.wording import counted
from midashi_workbench.importing.alignment import CaptureAlignment
from midashi_workbench.importing.dataset_index import DatasetIndex
from midashi_workbench.importing.freezing import FrozenPage
from midashi_workbench.importing.sources import is_generic, wanted_id
from midashi_workbench.store.annotations import (
    GOLD,
    Annotation,
    Status,
    authors,
    read_annotation,
    revising,
)
from midashi_workbench.store.datasets import ORIGINAL_FILE, SNAPSHOT_FILE, Dataset, PageEntry
from midashi_workbench.store.gold_status import PageLayer, page_layers
from midashi_workbench.store.provenance import Provenance, layer_digest

LOST_IN_REPORT = 20
MOST_NAMESAKES = 50
"""No more are compared with a page."""
SHARED_WITH_OTHER_SIGNS = 0.2
SHARED_OTHERWISE = 0.6
"""Of their text, for two captures to be of one page. Pages of a site share their menus."""
MENU_LENGTH = 200
"""So many characters of shared links prove nothing: every site has Home and Contact."""

MovedMarks = tuple[Structure, dict[Layer, list[str]]]


def earlier_capture(
    dataset: Dataset, index: DatasetIndex, page: FrozenPage, met: set[str], names: Collection[str]
) -> PageEntry | None:
    """The page with its address; else the one of its path or name that is most like it."""
    new = page.entry
    known = [
        *index.having("source", new.source * is_url(new.source)),
        *index.having("url", new.url),
    ]
    if certain := [entry for entry in known if entry.id not in met]:
        return certain[-1]
    candidates = islice(namesakes(index, new, met, names), MOST_NAMESAKES)
    scores = {entry: _resemblance(dataset, entry, page) for entry in candidates}
    return max(
        (entry for entry in scores if scores[entry] >= 0), key=scores.__getitem__, default=None
    )


def namesakes(
    index: DatasetIndex, new: PageEntry, met: set[str], names: Collection[str]
) -> Iterator[PageEntry]:
    """Pages of its path or name that nothing shows to be from elsewhere."""
    named = index.pages.get(wanted_id(new.source))
    by_name = [named] if named and named.source not in names and not is_url(new.source) else []
    for entry in chain(index.having("source", new.source), by_name):
        elsewhere = bool(entry.url and new.url and entry.url != new.url)
        if entry.id not in met and not elsewhere:
            yield entry


def _resemblance(dataset: Dataset, entry: PageEntry, page: FrozenPage) -> float:
    """How much more of their text they share than two captures of one page must."""
    new = page.entry
    folder, _, name = new.source.rpartition("/")
    same_path = entry.source == new.source and folder and not is_generic(name.partition(".")[0])
    same_title = entry.title == new.title
    if (same_path and same_title) or entry.text_sha256 == new.text_sha256:
        return 1.0
    if dataset.original(entry.id)[0] == (page.folder / ORIGINAL_FILE).read_bytes():
        return 1.0
    was, now = _phrases(dataset.page(entry.id)), _phrases(read_page(page.folder / SNAPSHOT_FILE))
    shorter, longer = sorted(sum(map(len, phrases)) for phrases in (was, now))
    common = was.keys() & now.keys()
    links = sum(len(phrase) for phrase in common if was[phrase])
    menu = min(links, MENU_LENGTH) if links < shorter else 0
    shared = sum(map(len, common)) - menu
    if same_path or same_title:
        return shared / (shorter - menu or 1) - SHARED_WITH_OTHER_SIGNS
    return shared / (longer - menu or 1) - SHARED_OTHERWISE


def _phrases(page: Page) -> dict[str, bool]:
    """Each with whether it is a link."""
    phrases = ((page.text[run.start : run.end], run.link >= 0) for run in page.runs)
    return {phrase: is_link for phrase, is_link in phrases if phrase != IMAGE}


class Recapture:
    """Made before the import takes its turn to write, so that only later edits are moved then."""

    def __init__(self, dataset: Dataset, earlier: PageEntry, page: FrozenPage) -> None:
        self.dataset, self.earlier, self.page = dataset, earlier, page
        self._moved: dict[Structure, MovedMarks] = {}
        self._gained_text = False
        if earlier.text_sha256 != page.entry.text_sha256:
            self._read_records()

    def swap_files(self, copy_id: str) -> None:
        """Give the earlier capture and its marks another id, and the new one the page's."""
        self._records, self._copy_id = self._read_records(), copy_id
        self._layers = page_layers(self.dataset, self.earlier.id)
        self.dataset.move_page(self.earlier.id, copy_id)
        self.dataset.adopt_page(self.earlier.id, self.page.folder)

    def write_marks(self) -> list[str]:
        """Returns what to tell."""
        dataset, page_id, notes = self.dataset, self.earlier.id, []
        for author, earlier in self._records.items():
            record, told = self._moved_record(earlier, author)
            if author == GOLD:
                merges = _moved_merges(self._layers, page_layers(dataset, page_id), record.marks)
                record = replace(record, provenance=record.provenance | merges)
            with revising(dataset, page_id, author) as draft:
                draft.advance(record, "Captured again")
            notes += told
        return notes

    def _read_records(self) -> dict[str, Annotation]:
        """People's first. Marks that have not been moved yet are moved."""
        dataset, page_id = self.dataset, self.earlier.id
        names = sorted(authors(dataset, page_id), key=GOLD.__eq__)
        records = {name: read_annotation(dataset, page_id, name) for name in names}
        if unmoved := {record.marks for record in records.values()} - self._moved.keys():
            new = read_page(self.page.folder / SNAPSHOT_FILE)
            alignment = CaptureAlignment(dataset.page(page_id), new)
            self._moved |= {marks: alignment.move(marks) for marks in unmoved}
            self._gained_text = alignment.gained_text
        return records

    def _moved_record(self, record: Annotation, author: str) -> tuple[Annotation, list[str]]:
        """The record on the new capture, and what to tell about it."""
        marks, lost = self._moved[record.marks]
        reopened = {
            layer: Status("in progress")
            for layer, status in record.status.items()
            if status.state == "done" and (self._gained_text or lost.get(layer))
        }
        note, told = record.note, []
        if listed := [f"{layer}: {quote}" for layer, quotes in lost.items() for quote in quotes]:
            title = f"Not found in the new capture (see {self._copy_id}):"
            note = "\n".join([note, title, *listed]).strip()
            rest = ["the rest in the record's note"] * (len(listed) > LOST_IN_REPORT)
            shown = ", ".join([*listed[:LOST_IN_REPORT], *rest])
            told.append(f"{counted(len(listed), 'mark')} of {author} not found ({shown})")
        if reopened:
            told.append(f"{author}'s {', '.join(reopened)} need checking, and are in progress")
        text_sha256, status = self.page.entry.text_sha256, record.status | reopened
        record = replace(record, choices={})  # They are spans of the earlier text.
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
