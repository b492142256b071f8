"""A task for each page, with its gold as an annotation."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from midashi.structure import LAYERS, AnyMark, Layer, Origin, Span, Structure
from midashi_workbench.exchange.label_studio.ranges import DomRanges
from midashi_workbench.exchange.label_studio.shown import shown_document
from midashi_workbench.exchange.portable import PAGE_FACTS, About, exported_gold
from midashi_workbench.store.datasets import Dataset, PageEntry

KINDS = ("title", "item", "scope", "block", "segment", "content")
LABELLING_CONFIG = (
    '<View>\n  <HyperTextLabels name="labels" toName="page">\n'
    + "".join(f'    <Label value="{kind.title()}"/>\n' for kind in KINDS)
    + '  </HyperTextLabels>\n  <HyperText name="page" value="$html"/>\n</View>\n'
)


class MarkOrigin(Struct, frozen=True, omit_defaults=True):
    origin: Origin | None = None
    suggested_by: str | None = None
    confidence: float | None = None


class TaskExtras(Struct, omit_defaults=True):
    """What regions cannot say. It travels in the task's data, under `midashi`."""

    layers: list[Layer] = []
    limits: Structure = Structure()
    as_shown: bool = False
    """The XPaths count in Label Studio's tree. Our first release counted in the page's own."""
    with_images: dict[str, Span] = {}
    """By region id, the spans that have more at their ends than their region can."""
    textless: dict[str, tuple[str, Span]] = {}
    """The kind and span of marks that can have no region, such as a title that is an image."""
    relations: list[tuple[str, str]] = []
    """Those between blocks of which one is textless."""
    origins: dict[str, MarkOrigin] = {}
    gold_keys: dict[str, Any] = {}
    """The provenance, and other keys of the page's `gold.json`."""
    dataset: About = About()


def write_tasks(dataset: Dataset, entries: Sequence[PageEntry]) -> Iterator[bytes]:
    """The pieces of one JSON file, a task a line."""
    yield b"["
    for number, entry in enumerate(entries):
        yield b",\n"[number == 0 :] + msgspec.json.encode(_task(dataset, entry))
    yield b"\n]\n"


def _task(dataset: Dataset, entry: PageEntry) -> dict[str, Any]:
    page, (marks, gold_keys) = dataset.page(entry.id), exported_gold(dataset, entry)
    markup = page.source.decode("utf-8-sig")
    ranges = DomRanges(markup, shown_document)
    ours = TaskExtras(
        layers=[layer for layer in LAYERS if getattr(marks, layer) is not None],
        limits=replace(marks, **dict.fromkeys(LAYERS)),
        as_shown=True,
        gold_keys=gold_keys,
        dataset=About.of(dataset),
    )
    results: list[dict[str, Any]] = []

    def region(span: Span, kind: str, mark: AnyMark | None = None) -> str:
        region_id = f"r{len(results) + len(ours.textless) + 1}"
        if mark and (mark.origin or mark.suggested_by or mark.confidence is not None):
            ours.origins[region_id] = MarkOrigin(mark.origin, mark.suggested_by, mark.confidence)
        if not (points := ranges.points(span)):
            ours.textless[region_id] = kind, span
            return region_id
        if ranges.span(*points) != span:
            ours.with_images[region_id] = span
        (start, start_offset), (end, end_offset) = points
        place = {"start": start, "end": end, "startOffset": start_offset, "endOffset": end_offset}
        results.append(
            {"id": region_id, "from_name": "labels", "to_name": "page", "type": "hypertextlabels"}
            | {"value": place | {"hypertextlabels": [kind.title()]}}
        )
        return region_id

    for heading in marks.headings or ():
        region(heading.span, heading.kind, heading)
        if heading.scope:
            region(heading.scope, "scope")
    for repeat in marks.repeats or ():
        blocks = [region(block, "block", repeat) for block in repeat.blocks]
        shown = [block for block in blocks if block not in ours.textless]
        ours.relations += [pair for pair in pairwise(blocks) if ours.textless.keys() & set(pair)]
        results += [
            {"type": "relation", "from_id": first, "to_id": second, "direction": "right"}
            for first, second in pairwise(shown)
        ]
    for segment in marks.segments or ():
        region(segment.span, "segment", segment)
    for part in marks.content or ():
        region(part.span, "content", part)
    data = {"html": markup, "page": entry.id, "midashi": ours}
    data |= {name: getattr(entry, name) for name in PAGE_FACTS}
    return {"data": data, "annotations": [{"result": results}] if marks.layers else []}
