"""§5.1 and §5.2: a page as a string of labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from midashi.page.model import Line

ATTRIBUTES = ("size", "emphasis", "link", "classes", "color", "background", "symbol", "number")
"""Lines that are equal on these eight share a label."""

look_of = attrgetter(*ATTRIBUTES)

# A label is one character, so that blocks can be sliced, joined and looked up as strings.
TABLE, SEPARATOR, MEMBER = "\0", "\1", "\2"
"""The paper's T, Sn and Nx. Each matches all of its own kind, so the numbers are left out."""
FIRST_LABEL = 3

# What a block that opens with a line may claim.
PLAIN, CUED, STANDS_ALONE = "pcs"
"""A cue (link, symbol, number, list tag) breaks ties. A line that stands alone has one too."""


@dataclass(frozen=True)
class LabelString:
    labels: str
    openers: str
    """`PLAIN`, `CUED` or `STANDS_ALONE`, for each label."""
    lines: list[int]
    """The first line of each label, then the number of lines."""
    looks: dict[str, tuple[object, ...]]
    """The `ATTRIBUTES` of each ordinary label."""


def line_labels(lines: Sequence[Line]) -> list[int]:
    """One number a line, from 0 in order of appearance."""
    numbers: dict[object, int] = {}
    return [numbers.setdefault(look, len(numbers)) for look in map(look_of, lines)]


def label_string(
    lines: Sequence[Line], special: dict[int, str], one_line_blocks: bool
) -> LabelString:
    """`special` gives the lines that the separator pass has relabelled. An empty label is none."""
    ordinary = [chr(FIRST_LABEL + number) for number in line_labels(lines)]
    labels, openers, firsts = [], [], []
    for index, line in enumerate(lines):
        label = TABLE if line.table >= 0 else special.get(index, ordinary[index])
        if not label or (label == TABLE and index and lines[index - 1].table == line.table):
            continue
        labels.append(label)
        firsts.append(index)
        if not (line.link or line.symbol or line.number or line.list_tag):
            openers.append(PLAIN)
        else:
            openers.append(STANDS_ALONE if one_line_blocks and stands_alone(lines, index) else CUED)
    looks = dict(zip(ordinary, map(look_of, lines), strict=True))
    return LabelString("".join(labels), "".join(openers), [*firsts, len(lines)], looks)


def stands_alone(lines: Sequence[Line], index: int) -> bool:
    """§4.2: the line looks enough like a heading to be a block by itself."""
    line = lines[index]
    if line.link or line.symbol or line.list_tag:
        return True
    return bool(line.number) and any(
        0 <= index + step < len(lines)
        and lines[index + step].number == line.number
        and lines[index + step].ordinal == line.ordinal + step
        for step in (-1, 1)
    )


def label_name(label: str) -> str:
    return "TSN"[ord(label)] if ord(label) < FIRST_LABEL else str(ord(label) - FIRST_LABEL)


def without_runs(labels: str) -> str:
    """§5.4.2 ⑩ (2): a run of one label counts once."""
    return "".join([label for label, _ in groupby(labels)])
