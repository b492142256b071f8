"""What the Inspect screen shows of each step of a method, ready to draw."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from midashi.errors import MidashiError
from midashi.page import Line, Page
from midashi.structure import Span, heading_levels, outer_first, parents
from midashi.systems.distance.method import DistanceParameters, Splitter
from midashi.systems.learned.explanation import Explanation
from midashi.systems.local import as_mark, find_headings
from midashi.systems.repeats.corrections import corrected
from midashi.systems.repeats.labels import ATTRIBUTES, label_name
from midashi.systems.repeats.method import RepeatFinder, as_repeat
from midashi.systems.repeats.verdicts import why_no_repeat
from midashi.wording import opening_of

Inspection = dict[str, Any]

TABLE_3 = {
    "size": "Size",
    "emphasis": "Emphasis",
    "link": "Link",
    "classes": "Class",
    "color": "Colour",
    "background": "Background",
    "symbol": "Symbol",
    "number": "Number",
    "heading_tag": "Heading tag",
    "list_tag": "List tag",
    "definition_tag": "Definition tag",
    "brackets": "Brackets",
    "underline": "Underline",
    "indent": "Indent",
}
"""The eight that make a label come first."""
TEXT_LENGTH = 80


def learned_report(page: Page, explanations: Iterable[Explanation], question: str) -> Inspection:
    """In page order."""
    asked = [each for each in explanations if each.question == question]
    return {
        "explanations": [
            each._asdict()
            | {
                "text": opening_of(page, each.span, TEXT_LENGTH),
                "features": [feature._asdict() for feature in each.features],
            }
            for each in sorted(asked, key=lambda each: outer_first(each.span))
        ]
    }


def lines_report(page: Page, finder: RepeatFinder, threshold: float) -> Inspection:
    labels = _labels_by_line(finder)
    return {
        "attributes": list(TABLE_3.values()),
        "lines": [
            {**_line(line, label), "values": [_value(line, name) for name in TABLE_3]}
            for line, label in zip(page.lines, labels, strict=True)
        ],
    }


def repeats_report(page: Page, finder: RepeatFinder, threshold: float) -> Inspection:
    pool = finder.pool(threshold)
    extents = [(entry.blocks[0][0], entry.blocks[-1][1]) for entry in pool]
    return {
        "lines": list(map(_line, page.lines, _labels_by_line(finder))),
        "repeats": [
            {"lines": entry.blocks, "spans": mark.blocks, "reason": mark.reason, "depth": depth}
            for entry, depth in zip(pool, _depths(extents), strict=True)
            for mark in [as_repeat(page, entry)]
        ],
    }


def alignment_report(finder: RepeatFinder, threshold: float, a: Span, b: Span) -> Inspection:
    """Any two ranges of lines, compared as the search would compare two blocks."""
    for first, end in (a, b):
        if not 0 <= first < end <= len(finder.lines):
            raise MidashiError(
                f"A block runs from a line to the same or a later one, 1 to {len(finder.lines)}."
            )
    forms, looks = [finder.form(lines, threshold) for lines in (a, b)], finder.string.looks

    def differences(x: str, y: str) -> list[str]:
        pairs = zip(ATTRIBUTES, looks.get(x, ()), looks.get(y, ()), strict=False)
        return [TABLE_3[name] for name, one, other in pairs if one != other]

    score = finder.aligner.score(*forms)
    return {
        "score": score,
        "alike": score >= threshold,
        "why": why_no_repeat(finder, threshold, a, b) if score >= threshold else "",
        "columns": [
            {
                "labels": [label and label_name(label) for label in (x, y)],
                "penalty": penalty,
                "differences": differences(x, y),
            }
            for x, y, penalty in finder.aligner.columns(*forms)
        ],
    }


def headings_report(page: Page, finder: RepeatFinder, threshold: float) -> Inspection:
    local = find_headings(page)
    before = {heading.line: heading.scope_end for heading in local}
    headings = corrected(local, [entry.blocks for entry in finder.pool(threshold)], len(page.lines))
    marks = [as_mark(page, heading) for heading in headings]
    return {
        "headings": [
            {
                **heading._asdict(),
                "text": page.lines[heading.line].text[:TEXT_LENGTH],
                "span": mark.span,
                "scope": mark.scope,
                "kind": mark.kind,
                "level": level,
                "local_end": before.get(heading.line),
                "local_scope": heading.line in before
                and (mark.span[0], page.lines[before[heading.line] - 1].end),
            }
            for heading, mark, level in zip(headings, marks, heading_levels(marks), strict=True)
        ]
    }


def distance_report(page: Page, parameters: DistanceParameters) -> Inspection:
    splitter = Splitter(page, parameters)
    offsets, starts = splitter.curve.offsets, [content.start for content in splitter.contents]
    sums = [0, *accumulate(splitter.distances)]
    segments = []
    for leaf in splitter.split(parameters.n1, parameters.n2).leaf_segments:
        first, stop = bisect_left(starts, leaf.span[0]), bisect_left(starts, leaf.span[1])
        largest = max(splitter.distances[first : stop - 1], default=0)
        mean = largest and (sums[stop - 1] - sums[first]) / (stop - 1 - first)
        segments.append(
            {
                "span": leaf.span,
                "text": opening_of(page, leaf.span, TEXT_LENGTH),
                "first": first,
                "contents": stop - first,
                "ratio": largest and largest / mean,
            }
        )
    return {
        "depths": splitter.curve.depths,
        "distances": splitter.distances,
        "contents": [
            {"span": (start, end), "tag": bisect_right(offsets, start)}
            for start, end, _ in splitter.contents
        ],
        "segments": segments,
    }


def _labels_by_line(finder: RepeatFinder) -> list[str]:
    """As the paper writes them, but that all Sn are S. A data table's later lines have none."""
    names = ["" if line.table >= 0 else "S" for line in finder.lines]
    for label, line in zip(finder.string.labels, finder.string.lines, strict=False):
        names[line] = label_name(label)
    for number, members in enumerate(finder.separated):
        for line in members:
            names[line] = f"N{number}"
    return names


def _line(line: Line, label: str) -> Inspection:
    return {"span": line.span, "label": label, "text": line.text[:TEXT_LENGTH]}


def _value(line: Line, attribute: str) -> str:
    value = getattr(line, attribute)
    if attribute in ("color", "background"):
        return f"#{value:06x}"
    if isinstance(value, bool):
        return "✓" * value
    return value if isinstance(value, str) else f"{value:.4g}"


def _depths(extents: list[Span]) -> list[int]:
    """How many others each lies in."""
    around, depths = parents(extents), [0] * len(extents)
    for index in sorted(range(len(extents)), key=lambda index: outer_first(extents[index])):
        if (parent := around[index]) is not None:
            depths[index] = depths[parent] + 1
    return depths
