"""Pages written as the paper writes them: one character a line."""

from midashi.page.model import Line
from midashi.systems.repeats.method import RepeatFinder
from midashi.systems.repeats.parameters import RepeatParameters

PROPOSED = RepeatParameters()
EARLIER = RepeatParameters(separators=False, one_line_blocks=False, collapse=False)

PLAIN_LINE = {
    **dict.fromkeys(["heading_tag", "list_tag", "definition_tag", "classes"], ""),
    **dict.fromkeys(["symbol", "number", "brackets"], ""),
    **dict.fromkeys(["emphasis", "link", "underline"], False),
    **dict.fromkeys(["first_run", "last_run", "block", "box", "color", "background", "indent"], 0),
    "size": 16,
    "text": "text",
}


def line(index=0, **attributes):
    return Line(start=index, end=index + 1, **PLAIN_LINE | attributes)


def lines_of(string):
    """Each character has its own size. Lower-case letters are links, and T is a data table."""
    return [
        line(index, size=ord(c), text=c, link=c.islower(), table=index if c == "T" else -1)
        for index, c in enumerate(string)
    ]


def pool_of(string, parameters=PROPOSED):
    return RepeatFinder(lines_of(string), parameters).pool(parameters.threshold)


def repeats_in(string, parameters=PROPOSED):
    """Each repeat as `123/123`, in page order."""
    pool = sorted(pool_of(string, parameters), key=lambda entry: entry.blocks)
    return ["/".join(string[start:end] for start, end in entry.blocks) for entry in pool]
