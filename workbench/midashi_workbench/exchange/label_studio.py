"""Label Studio's JSON for HyperTextLabels, both ways.

A scope belongs to the heading it starts with, and relations chain the blocks of one repeat.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from midashi.agreement.votes import connected
from midashi.errors import MidashiError
from midashi.page import IMAGE
from midashi.page.document import page_text, parse_document
from midashi.structure import Content, Heading, Layer, Repeat, Segment, Span, Structure
from midashi_workbench.exchange.dom_ranges import DomRanges, Point
from midashi_workbench.exchange.marks import joined
from midashi_workbench.exchange.portable import GOLD_FILE, PAGE_FILE, read_json
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.gold import read_gold

KINDS = ("title", "item", "scope", "block", "segment", "content")
_SYNONYMS = {
    **dict.fromkeys(("heading", "header", "headline", "見出し", "タイトル"), "title"),
    **{f"h{level}": "title" for level in range(1, 7)},
    **{"項目": "item", "record": "block", "main": "content", "本文": "content"},
    **{kind: kind for kind in KINDS},
}
_FACTS = ("site", "split", "url", "category", "query")

LABELLING_CONFIG = (
    '<View>\n  <HyperTextLabels name="labels" toName="page">\n'
    + "".join(f'    <Label value="{kind.title()}"/>\n' for kind in KINDS)
    + '  </HyperTextLabels>\n  <HyperText name="page" value="$html"/>\n</View>\n'
)


class _Ours(Struct, omit_defaults=True):
    """What regions cannot say. It travels in the task's data."""

    layers: list[Layer] = []
    limits: Structure = Structure()
    with_images: dict[str, Span] = {}
    """The spans of regions that begin or end with an image, by region id."""


class _Value(Struct, rename="camel"):
    start: str
    end: str
    start_offset: int
    end_offset: int
    text: str | None = None
    hypertextlabels: list[str] = []
    htmllabels: list[str] = []
    labels: list[str] = []


class _Result(Struct):
    id: str | int = ""
    type: str = ""
    value: dict[str, Any] = {}
    from_id: str | int = ""
    to_id: str | int = ""


class _Annotation(Struct):
    result: list[_Result] = []
    completed_by: int | str | dict[str, Any] | None = None
    was_cancelled: bool = False


class _Task(Struct):
    data: dict[str, Any]
    id: int | str | None = None
    annotations: list[_Annotation] = []
    completions: list[_Annotation] = []
    """What annotations were called before version 1.0."""


@dataclass
class ReadTask:
    name: str
    files: dict[str, bytes] = field(default_factory=dict)
    """The task as one folder of a portable corpus."""
    problems: list[str] = field(default_factory=list)


def write_tasks(dataset: Dataset, entries: Sequence[PageEntry]) -> Iterator[bytes]:
    """The pieces of one JSON file, a task a line."""
    yield b"["
    for number, entry in enumerate(entries):
        yield b",\n"[number == 0 :] + msgspec.json.encode(_task(dataset, entry))
    yield b"\n]\n"


def _task(dataset: Dataset, entry: PageEntry) -> dict[str, Any]:
    page, marks = dataset.page(entry.id), joined(read_gold(dataset, entry.id).by_layer)
    ranges = DomRanges(page.document)
    limits = msgspec.structs.replace(
        marks, headings=None, repeats=None, segments=None, content=None
    )
    ours = _Ours([layer for layer in marks.layers if getattr(marks, layer) is not None], limits)
    results: list[dict[str, Any]] = []

    def region(span: Span, kind: str) -> str:
        region_id = f"r{len(results) + 1}"
        start, end = ranges.points(span)
        if IMAGE in (page.text[span[0] : span[0] + 1], page.text[span[1] - 1 : span[1]]):
            ours.with_images[region_id] = span
        value = {"start": start.path, "end": end.path}
        place = value | {"startOffset": start.offset, "endOffset": end.offset}
        results.append(
            {"id": region_id, "from_name": "labels", "to_name": "page", "type": "hypertextlabels"}
            | {"value": place | {"hypertextlabels": [kind.title()]}}
        )
        return region_id

    for heading in marks.headings or ():
        region(heading.span, heading.kind)
        if heading.scope:
            region(heading.scope, "scope")
    for repeat in marks.repeats or ():
        for first, second in pairwise([region(block, "block") for block in repeat.blocks]):
            results.append(
                {"type": "relation", "from_id": first, "to_id": second, "direction": "right"}
            )
    for segment in marks.segments or ():
        region(segment.span, "segment")
    for part in marks.content or ():
        region(part.span, "content")
    data = {"html": page.source.decode("utf-8-sig"), "page": entry.id, "midashi": ours}
    data |= {name: getattr(entry, name) for name in _FACTS}
    return {"data": data, "annotations": [{"result": results}] if marks.layers else []}


def read_tasks(path: Path, labels: Mapping[str, str]) -> Iterator[ReadTask]:
    """`labels` gives the kind of each label whose name does not tell it."""
    if wrong := set(map(str.lower, labels.values())) - set(KINDS):
        raise MidashiError(f"a label means one of {', '.join(KINDS)}, not {min(wrong)!r}")
    kinds = _SYNONYMS | {name.casefold(): kind.lower() for name, kind in labels.items()}
    record = read_json(path)
    try:
        tasks = msgspec.convert(record if isinstance(record, list) else [record], list[_Task])
    except (msgspec.ValidationError, UnicodeError) as error:
        raise MidashiError(
            f"not a web page, nor Label Studio's full JSON export ({error})"
        ) from None
    if not tasks:
        raise MidashiError("there is no task in it")
    used = {
        kinds.get(str(label).casefold())
        for task in tasks
        for annotation in task.annotations + task.completions
        for result in annotation.result
        for key, value in result.value.items()
        if key.endswith("labels") and isinstance(value, list)
        for label in value
    }
    for number, task in enumerate(tasks, 1):
        name = task.data.get("page") if "midashi" in task.data else None
        read = ReadTask(re.sub(r"[/\\]", "-", str(name or f"task-{task.id or number}")))
        try:
            read.files = _Reader(task, kinds, "item" in used, read.problems).files()
        except (MidashiError, msgspec.ValidationError, UnicodeError) as error:
            read.problems.append(str(error))
        yield read


class _Reader:
    def __init__(
        self, task: _Task, kinds: dict[str, str], items_used: bool, problems: list[str]
    ) -> None:
        self.task, self.kinds, self.problems = task, kinds, problems
        texts = [
            text for text in (task.data.get("html"), *task.data.values()) if isinstance(text, str)
        ]
        markup = next((text for text in texts if re.search(r"<[a-zA-Z]", text)), None)
        if markup is None:
            raise MidashiError(
                "the task holds no HTML. Pages that it only links to are not fetched"
            )
        self.markup = markup.removeprefix("\ufeff").encode("utf-8-sig", "replace")
        document = parse_document(self.markup)
        self.text, self.ranges = page_text(document), DomRanges(document)
        foreign = _Ours(limits=Structure(titles_only=not items_used))
        self.ours = msgspec.convert(task.data.get("midashi", foreign), _Ours)

    def files(self) -> dict[str, bytes]:
        task = self.task
        facts = {name: task.data.get(name) for name in _FACTS}
        record: dict[str, Any] = {k: v for k, v in facts.items() if v and isinstance(v, str)}
        if record.get("split") not in ("closed", "open"):
            record.pop("split", None)
        annotations = [a for a in task.annotations + task.completions if not a.was_cancelled]
        if len(annotations) == 1:
            record |= msgspec.to_builtins(self._marks(annotations[0]))
        elif annotations:
            people = record["annotators"] = {}
            for number, annotation in enumerate(annotations, 1):
                who = annotation.completed_by
                who = who.get("id") if isinstance(who, dict) else who
                name = f"label-studio-{who if isinstance(who, int) else number}"
                people[f"{name}-{number}" if name in people else name] = self._marks(annotation)
        gold = msgspec.json.encode(record | {"provenance": "Label Studio"})
        return {PAGE_FILE: self.markup, GOLD_FILE: gold}

    def _marks(self, annotation: _Annotation) -> Structure:
        regions: dict[str, dict[object, Span]] = {kind: {} for kind in KINDS}
        unknown: Counter[str] = Counter()
        for number, result in enumerate(annotation.result):
            if not result.type.endswith("labels"):
                continue
            value = msgspec.convert(result.value, _Value, strict=False)
            for label in value.hypertextlabels + value.htmllabels + value.labels:
                if label.casefold() not in self.kinds:
                    unknown[label] += 1
                elif span := self._span(result, value, label):
                    regions[self.kinds[label.casefold()]][result.id or number] = span
        self.problems += [
            f"{count} labelled {label!r} left out. Say what it means: --label '{label}=title'"
            for label, count in unknown.items()
        ]
        scopes = {span[0]: span for span in sorted(regions["scope"].values())}
        headings = [
            Heading(span, scope and (span[0], max(span[1], scope[1])), kind)
            for kind in ("title", "item")
            for span in dict.fromkeys(regions[kind].values())
            for scope in [scopes.pop(span[0], None) or scopes.pop(span[1], None)]
        ]
        self.problems += [
            f"the scope {self.text[a:b][:30]!r} starts with no heading" for a, b in scopes.values()
        ]
        layers = {
            "headings": tuple(headings),
            "repeats": _repeats(regions["block"], annotation.result),
            "segments": tuple(map(Segment, dict.fromkeys(regions["segment"].values()))),
            "content": tuple(map(Content, regions["content"].values())),
        }
        labelled = {
            name: marks for name, marks in layers.items() if marks or name in self.ours.layers
        }
        return msgspec.structs.replace(self.ours.limits, **labelled)

    def _span(self, result: _Result, value: _Value, label: str) -> Span | None:
        points = Point(value.start, value.start_offset), Point(value.end, value.end_offset)
        exact = self.ours.with_images.get(str(result.id))
        if (
            exact
            and 0 <= exact[0] < exact[1] <= len(self.text)
            and self.ranges.points(exact) == points
        ):
            return exact
        # Label Studio writes a line break in the quote as a backslash and an n.
        quote = "".join((value.text or "").replace("\\n", "").split())
        try:
            start, end = self.ranges.span(*points)
            found = self.text[start:end].replace(IMAGE, "").replace("\\n", "")
            # The quote is what the browser showed: hidden text is left out and case transformed.
            letters = iter(found.casefold())
            if start < end and all(letter in letters for letter in quote.casefold()):
                return start, end
            cause = "its place holds other text"
        except MidashiError as error:
            cause = str(error)
        if quote and self.text.count(quote) == 1:
            return self.text.index(quote), self.text.index(quote) + len(quote)
        self.problems.append(f"the {label} {quote[:30]!r} is left out: {cause}")
        return None


def _repeats(blocks: dict[object, Span], results: list[_Result]) -> tuple[Repeat, ...]:
    """Blocks that relations join are a repeat, and so are all that have no relation."""
    relations = ((r.from_id, r.to_id) for r in results if r.type == "relation")
    groups = connected(list(blocks), (pair for pair in relations if blocks.keys() >= set(pair)))
    alone = [group[0] for group in groups if len(group) == 1]
    repeats = [group for group in groups if len(group) > 1] + [alone] * bool(alone)
    return tuple(Repeat(tuple(sorted({blocks[key] for key in group}))) for group in repeats)
