"""Why two blocks are in one repeat or not, once they are known to be alike."""

from bisect import bisect_right

from midashi.structure import Span
from midashi.systems.repeats.labels import STANDS_ALONE, label_name
from midashi.systems.repeats.method import RepeatFinder


def why_no_repeat(finder: RepeatFinder, threshold: float, a: Span, b: Span) -> str:
    """Empty if they are blocks of one repeat. Lines are numbered from 1, as on the screen."""
    a, b = sorted((a, b))
    if any(a in entry.blocks and b in entry.blocks for entry in finder.pool(threshold)):
        return ""
    if b[0] < a[1]:
        return "The two blocks overlap."
    if a[1] < b[0]:
        return f"Only neighbours form a repeat, and line {a[1] + 1} stands between them."
    string = finder.string
    places = [bisect_right(string.lines, block[0]) - 1 for block in (a, b)]
    first, second = (string.labels[place] for place in places)
    if first not in string.looks or second not in string.looks:
        return "A data table, a separator or a line between separators never opens a block."
    if first != second:
        return (
            "The blocks of a repeat open with one label, and these open with "
            f"{label_name(first)} and {label_name(second)}."
        )
    for place, (start, end) in zip(places, (a, b), strict=True):
        if end - start == 1 and string.openers[place] != STANDS_ALONE:
            return (
                f"Line {start + 1} is no block by itself. That takes a link, a leading symbol, a "
                "number in sequence or a list tag, with one line blocks switched on."
            )
        if (again := string.labels.find(first, place + 1)) > 0 and string.lines[again] < end:
            return (
                f"A block ends before the next line of its label, and line "
                f"{string.lines[again] + 1} has label {label_name(first)} again."
            )
    for place, (start, end) in zip(places, (a, b), strict=True):
        cut_at = string.lines[finder.search.candidate_end(finder.whole, place)]
        if cut_at != end:
            return (
                f"The block that opens at line {start + 1} runs to line {cut_at}, and not {end}. "
                "A block ends only before its label's next line, or at the edge of a block "
                "that was cut earlier."
            )
    return "The order of labels that puts most blocks in repeats parts them."
