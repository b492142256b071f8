"""Stretches of runs to lines, each with its attributes (§5.2, Table 3)."""

from midashi.page.markers import read_markers
from midashi.page.model import BOLD, IMAGE, Box, Line
from midashi.page.ruby import rejoin
from midashi.page.spacing import close_up
from midashi.page.tables import data_tables
from midashi.page.units import run_in_length, separator_positions
from midashi.page.walk import Flow

_MOST_WRAPPERS = 8
_SPACE_WIDTHS = {"\u3000": 1.0, "\u2003": 1.0, "\u2002": 0.5, "\xa0": 0.25}
"""In ems. Pages indent with these, as they do not collapse."""


def make_lines(flow: Flow) -> list[Line]:
    text, boxes, computed, page_runs, stretches, labels, redundant = flow
    has_ruby = any(boxes[page_runs[index].box].tag == "rt" for index in redundant)
    runs = list(page_runs) if has_ruby else page_runs
    last_joined: dict[int, int] = {}
    lines: list[Line] = []
    table_at: dict[int, int] = {}
    for table in data_tables(boxes):
        table_at |= dict.fromkeys(range(table, boxes[table].last + 1), table)

    def add(
        block: int,
        indexes: list[int],
        separator: bool = False,
        run_in: bool = False,
        continues: bool = False,
    ) -> None:
        first = main = runs[indexes[0]]
        if len(indexes) == 1 and first.text != IMAGE:
            words, image, link = first.text, False, first.link >= 0
            shown = first.end - first.start
            style = boxes[first.box].style
            emphasis, underline = style.weight >= BOLD or style.italic, style.underline
        else:
            members = [runs[index] for index in indexes]
            texts = [run for run in members if run.text != IMAGE]
            words = "".join(
                [f" {boxes[r.box].alt} " if r.text == IMAGE else r.text for r in members]
            )
            shown = sum([run.end - run.start for run in members])
            image = not texts
            link = emphasis = underline = True
            longest = 0
            for run in texts or members:
                length = run.end - run.start
                if length < 3 and len(texts) > 1 and not text[run.start : run.end].isalnum():
                    continue  # Punctuation is often left outside the styled element.
                if length > longest:
                    main, longest = run, length
                style = boxes[run.box].style
                link = link and run.link >= 0
                emphasis = emphasis and (style.weight >= BOLD or style.italic)
                underline = underline and style.underline
            if not longest:
                link = emphasis = underline = False
            style = boxes[main.box].style

        last_run = last_joined.get(indexes[-1], indexes[-1])
        while last_run + 1 in redundant and runs[last_run + 1].box <= boxes[block].last:
            last_run += 1  # Drawn on the line, so a mark on the line takes it in.
        last, around = page_runs[last_run], first.box
        while boxes[around].end < last.end:
            around = boxes[around].parent

        classes = boxes[main.box].classes
        if not classes and main.box != block:
            classes = _classes_around(main.box, block, boxes)
        indent = boxes[block].style.indent
        if not words.isascii() and (words[0] in _SPACE_WIDTHS or words[1:2] in _SPACE_WIDTHS):
            spaces = words[: len(words) - len(words.lstrip())]
            indent += style.size * sum(_SPACE_WIDTHS.get(space, 0) for space in spaces)

        readable = words.strip()
        if "  " in readable or not readable.isprintable():  # Of white space, only " " prints.
            readable = " ".join(readable.split())
        symbol, number, brackets, ordinal, _ = read_markers("" if separator else readable)
        roles = computed[main.box].roles
        lines.append(
            Line(
                first.start, last.end, readable, indexes[0], last_run, block, around,
                roles.heading_tag, roles.list_tag, roles.definition_tag,
                style.size, emphasis, link, classes, style.color, style.background,
                symbol, number, brackets, underline, indent,
                style, shown, ordinal, table_at.get(block, -1), image, separator, run_in, continues,
            )
        )  # fmt: skip

    while stretches:  # Emptied as it is read, which leaves its memory to the lines.
        stretch = stretches.popleft()
        block = stretch.pop(0)
        if len(stretch) > 1 or not runs[stretch[0]].text.isascii():
            close_up(stretch, page_runs, boxes)
        if has_ruby:
            joined = rejoin(stretch, page_runs, boxes)
            stretch = [index for index, _, _ in joined]
            for index, last_index, run in joined:
                runs[index], last_joined[index] = run, last_index
        if len(stretch) == 1:
            add(block, stretch)
            continue
        members = [runs[index] for index in stretch]
        separators = separator_positions(members, text) if len(stretch) > 2 else []
        opening = members[: separators[0]] if separators else members
        start = 0
        if len(opening) > 1 and not computed[opening[0].box].roles.heading_tag:
            start = run_in_length(opening, boxes, labelled=stretch[0] in labels)
            if start:
                add(block, stretch[:start], run_in=True)
        for position in separators:
            if position > start:
                add(block, stretch[start:position], continues=start > 0)
            add(block, [stretch[position]], separator=True, continues=position > 0)
            start = position + 1
        if start < len(stretch):
            add(block, stretch[start:], continues=start > 0)
    return lines


def _classes_around(index: int, block: int, boxes: list[Box]) -> str:
    """Those of the nearest inline element that has any, else those of the block."""
    for _ in range(_MOST_WRAPPERS):
        index = boxes[index].parent
        if index == block or boxes[index].classes:
            return boxes[index].classes
    return boxes[block].classes
