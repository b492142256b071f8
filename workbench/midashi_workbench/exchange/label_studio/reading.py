"""Each task of an export, as one folder of a portable corpus."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from midashi.agreement.votes import connected
from midashi.errors import MidashiError
from midashi.page import IMAGE
from midashi.structure import LAYERS, Content, Heading, Layer, Repeat, Segment, Span, Structure
from midashi_workbench.exchange.label_studio.ranges import DomRanges, Point, own_document
from midashi_workbench.exchange.label_studio.shown import shown_document
from midashi_workbench.exchange.label_studio.writing import KINDS, MarkOrigin, TaskExtras
from midashi_workbench.exchange.portable import GOLD_FILE, PAGE_FACTS, PAGE_FILE, About, read_json

SOURCE = "Label Studio"
_IGNORED = "ignore"
_SYNONYMS = {
    **dict.fromkeys(("heading", "header", "headline", "見出し", "タイトル"), "title"),
    **{f"h{level}": "title" for level in range(1, 7)},
    **{"項目": "item", "record": "block", "main": "content", "本文": "content"},
    **{kind: kind for kind in KINDS},
}
_LAYERS: dict[str, Layer] = {"block": "repeats", "segment": "segments", "content": "content"}
"""Of the kinds that are not the headings'."""


class _RegionValue(Struct, rename="camel"):
    start: str
    end: str
    start_offset: int
    end_offset: int
    text: str | None = None


class _AnnotationItem(Struct):
    """A region or a relation."""

    id: str | int = ""
    type: str = ""
    origin: str | None = None
    value: dict[str, Any] = {}
    from_id: str | int = ""
    to_id: str | int = ""

    @property
    def labels(self) -> list[str]:
        lists = (self.value.get(key) for key in ("hypertextlabels", "htmllabels", "labels"))
        return [str(label) for labels in lists if isinstance(labels, list) for label in labels]


class _TaskAnnotation(Struct):
    result: list[_AnnotationItem] = []
    completed_by: int | str | dict[str, Any] | None = None
    was_cancelled: bool = False


class _ExportedTask(Struct):
    data: dict[str, Any]
    id: int | str | None = None
    annotations: list[_TaskAnnotation] = []
    completions: list[_TaskAnnotation] = []
    """What annotations were called before version 1.0."""


class _Region(NamedTuple):
    span: Span
    origin: MarkOrigin


@dataclass
class TaskFolder:
    name: str
    files: dict[str, bytes] = field(default_factory=dict)
    about: About = field(default_factory=About)
    problems: list[str] = field(default_factory=list)


def read_tasks(path: Path, labels: Mapping[str, str]) -> Iterator[TaskFolder]:
    """`labels` gives the kind of each label whose name does not tell it."""
    if wrong := set(map(str.lower, labels.values())) - {*KINDS, _IGNORED}:
        meanings = ", ".join((*KINDS, _IGNORED))
        raise MidashiError(f"a label means one of {meanings}, not {min(wrong)!r}")
    kinds = _SYNONYMS | {name.casefold(): kind.lower() for name, kind in labels.items()}
    record = read_json(path)
    try:
        listed = record if isinstance(record, list) else [record]
        tasks = msgspec.convert(listed, list[_ExportedTask])
    except (msgspec.ValidationError, UnicodeError) as error:
        raise MidashiError(
            f"not a web page, nor Label Studio's full JSON export ({error})"
        ) from None
    if not tasks:
        raise MidashiError("there is no task in it")
    items_used = any(
        kinds.get(label.casefold()) == "item"
        for task in tasks
        for annotation in task.annotations + task.completions
        for item in annotation.result
        for label in item.labels
    )
    for number, task in enumerate(tasks, 1):
        name = task.data.get("page") if "midashi" in task.data else None
        folder = TaskFolder(re.sub(r"[/\\]", "-", str(name or f"task-{task.id or number}")))
        try:
            converter = _TaskConverter(task, kinds, items_used, folder.problems)
            folder.files, folder.about = converter.files(), converter.ours.dataset
        except (MidashiError, msgspec.ValidationError, UnicodeError) as error:
            folder.problems.append(str(error))
        yield folder


class _TaskConverter:
    def __init__(
        self, task: _ExportedTask, kinds: dict[str, str], items_used: bool, problems: list[str]
    ) -> None:
        self.task, self.kinds, self.problems = task, kinds, problems
        texts = (task.data.get("html"), *task.data.values())
        markup = next((t for t in texts if isinstance(t, str) and re.search("<[a-zA-Z]", t)), None)
        if markup is None:
            raise MidashiError(
                "the task holds no HTML. Pages that it only links to are not fetched"
            )
        markup = markup.removeprefix("\ufeff")
        self.markup = markup.encode("utf-8-sig", "replace")
        foreign = TaskExtras(limits=Structure(titles_only=not items_used), as_shown=True)
        self.ours = msgspec.convert(task.data.get("midashi", foreign), TaskExtras)
        self.annotations = [a for a in task.annotations + task.completions if not a.was_cancelled]
        self.opened = any("globalOffsets" in i.value for a in self.annotations for i in a.result)
        """Whether Label Studio itself wrote the regions."""
        show = shown_document if self.opened or self.ours.as_shown else own_document
        self.ranges = DomRanges(markup, show)
        self.text = self.ranges.text

    def files(self) -> dict[str, bytes]:
        facts = {name: self.task.data.get(name) for name in PAGE_FACTS}
        record = self.ours.gold_keys | {k: v for k, v in facts.items() if v and isinstance(v, str)}
        if record.get("split") not in ("closed", "open"):
            record.pop("split", None)
        if len(self.annotations) == 1:
            record |= self._labels(self.annotations[0])
        elif self.annotations:
            people = record["annotators"] = {}
            for number, annotation in enumerate(self.annotations, 1):
                who = annotation.completed_by
                who = who.get("id") if isinstance(who, dict) else who
                name = f"label-studio-{who if isinstance(who, int) else number}"
                people[f"{name}-{number}" if name in people else name] = self._labels(annotation)
        if "provenance" not in record:
            record["provenance"] = SOURCE
        elif self.opened and not str(record["provenance"]).endswith(SOURCE):
            record["provenance"] = f"{record['provenance']}; then in {SOURCE}"
        return {PAGE_FILE: self.markup, GOLD_FILE: msgspec.json.encode(record)}

    def _labels(self, annotation: _TaskAnnotation) -> dict[str, Any]:
        """The keys of a `gold.json`. A layer that has lost a mark is `unfinished`."""
        regions, unfinished = self._regions(annotation)
        scopes = {span[0]: span for span in sorted(r.span for r in regions["scope"].values())}
        starts = {region.span[0] for kind in ("title", "item") for region in regions[kind].values()}
        following = {start: scopes.pop(start) for start in scopes.keys() - starts}
        headings = [
            Heading(span, scope and (span[0], max(span[1], scope[1])), kind, **asdict(origin))
            for kind in ("title", "item")
            for span, origin in _distinct(regions[kind])
            for scope in [scopes.get(span[0]) or following.pop(span[1], None)]
        ]
        for start, end in following.values():
            self.problems.append(f"the scope {self.text[start:end][:30]!r} starts with no heading")
            unfinished.add("headings")
        relations = [(i.from_id, i.to_id) for i in annotation.result if i.type == "relation"]
        layers: dict[str, Any] = {
            "headings": tuple(headings),
            "repeats": _repeats(regions["block"], [*relations, *self.ours.relations]),
            "segments": tuple(Segment(s, **asdict(o)) for s, o in _distinct(regions["segment"])),
            "content": tuple(Content(s, **asdict(o)) for s, o in _distinct(regions["content"])),
        }
        labelled = {name: m for name, m in layers.items() if m or name in self.ours.layers}
        record: dict[str, Any] = msgspec.to_builtins(replace(self.ours.limits, **labelled))
        if lacking := [layer for layer in labelled if layer in unfinished]:
            record["unfinished"] = lacking
        return record

    def _regions(
        self, annotation: _TaskAnnotation
    ) -> tuple[dict[str, dict[object, _Region]], set[Layer]]:
        """By kind and id; and the layers that may have lost one."""
        regions: dict[str, dict[object, _Region]] = {kind: {} for kind in KINDS}
        unknown: Counter[str] = Counter()
        unfinished: set[Layer] = set()
        for number, item in enumerate(annotation.result):
            for label in item.labels:
                if (kind := self.kinds.get(label.casefold())) is None:
                    unknown[label] += 1
                elif kind != _IGNORED and (span := self._span(item, label)):
                    regions[kind][item.id or number] = _Region(span, self._origin(item))
                elif kind != _IGNORED:
                    unfinished.add(_LAYERS.get(kind, "headings"))
            if item.type.endswith("labels") and not item.labels:
                self.problems.append("a region with no label is left out")
                unfinished.update(LAYERS)
        for region_id, (kind, span) in self.ours.textless.items():
            origin = self.ours.origins.get(region_id, MarkOrigin())
            regions.get(kind, {})[region_id] = _Region(span, origin)
        for label, count in unknown.items():
            self.problems.append(
                f"{count} labelled {label!r} left out. Say what it means with --label "
                f"'{label}=title', or '{label}={_IGNORED}', and import it again"
            )
            unfinished.update(LAYERS)
        return regions, unfinished

    def _origin(self, item: _AnnotationItem) -> MarkOrigin:
        if (item.origin or "").startswith("prediction"):
            return MarkOrigin("suggested", f"a prediction in {SOURCE}")
        return self.ours.origins.get(str(item.id), MarkOrigin())

    def _span(self, item: _AnnotationItem, label: str) -> Span | None:
        value = msgspec.convert(item.value, _RegionValue, strict=False)
        points = Point(value.start, value.start_offset), Point(value.end, value.end_offset)
        # Label Studio writes a line break in the quote as a backslash and an n.
        quote = "".join((value.text or "").split()).replace("\\n", "")
        try:
            start, end = self.ranges.span(*points)
            exact = self.ours.with_images.get(str(item.id))
            if exact and self.ranges.points(exact) == self.ranges.points((start, end)):
                return exact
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


def _distinct(regions: Mapping[object, _Region]) -> list[_Region]:
    return list({region.span: region for region in regions.values()}.values())


def _repeats(
    blocks: Mapping[object, _Region], relations: list[tuple[object, object]]
) -> tuple[Repeat, ...]:
    """Blocks that relations join are a repeat, and so are all that have no relation."""
    groups = connected(list(blocks), (pair for pair in relations if blocks.keys() >= set(pair)))
    alone = [group[0] for group in groups if len(group) == 1]
    return tuple(
        Repeat(
            tuple(sorted({blocks[key].span for key in group})), **asdict(blocks[group[0]].origin)
        )
        for group in [group for group in groups if len(group) > 1] + [alone] * bool(alone)
    )
