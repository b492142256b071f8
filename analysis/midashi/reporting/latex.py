"""A table as a booktabs fragment to `\\input`, no wider than the line."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from midashi.reporting.table import DASH, Table

LONG_ROWS = 40
"""A float cannot break across pages, so more rows than this make a `longtable`."""
LINE = 345
"""The points of a line in the article class."""
WRAPPED_TEXT = 22, 12
"""In digits, the widths down to which text wraps: before the type shrinks, and at the least."""


class _TypeSize(NamedTuple):
    command: str
    digit: float
    """The width of a digit, in points."""
    margin: float
    """The least on each side of a cell, in points."""


_SIZES = (
    _TypeSize("small", 4.65, 6),
    _TypeSize("footnotesize", 4.25, 3),
    _TypeSize("scriptsize", 4.0, 2),
)
# It narrows a float to a line that is shorter still, as in two columns, if graphicx is loaded.
_SHRINK = r"\providecommand\resizebox[3]{#3}"
_SHRINK += r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_NARROW, _WIDE = re.compile(r"[ .,:;'!|()\[\]ijlft-]"), re.compile(r"[A-Zmw+%&@#=<>×−≤≥—…]")
_LONG_WORD = re.compile("[!-~]{10,}")
_VERY_LONG_WORD = re.compile("[!-~]{30,}")
_JAPANESE = re.compile("[\u3000-\u9fff\uff00-\uffef]")

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # After a row's `\\`, a bracket or a star would be read as its argument.
    | {character: "{" + character + "}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        DASH: "--",
        "×": r"$\times$",
        "−": "$-$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "α": r"$\alpha$",
        "κ": r"$\kappa$",
    }
)


class _LatexColumn(NamedTuple):
    name: str
    cells: list[str]
    numeric: bool
    bold: list[bool]

    def lines(self, text: str, *, stacked: bool) -> list[str]:
        """To save room, a number's brackets and half of its column's name take a second line."""
        if not (stacked and self.numeric):
            return [text]
        if text is not self.name:
            return text.split(" ", 1)
        words = text.split(" ")
        halves = ([" ".join(words[:n]), " ".join(words[n:])] for n in range(1, len(words)))
        return min(halves, key=lambda two: max(map(len, two)), default=words)

    def width(self, wrap_at: float, *, stacked: bool) -> float:
        widest = max(
            _width(line) * (1.15 if bold and not number else 1)
            for text, bold in zip((self.name, *self.cells), (False, *self.bold), strict=True)
            for number, line in enumerate(self.lines(text, stacked=stacked))
        )
        return widest if self.numeric else min(widest, wrap_at)


class _Fit(NamedTuple):
    size: _TypeSize
    stacked: bool
    wrap_at: float

    def margin(self, widths: Sequence[float]) -> float:
        """What the line leaves on each side of columns of these widths."""
        return (LINE - sum(widths) * self.size.digit) / (2 * len(widths))

    def holds(self, widths: Sequence[float]) -> bool:
        return self.margin(widths) >= self.size.margin

    def widths(self, columns: Sequence[_LatexColumn]) -> list[float]:
        return [column.width(self.wrap_at, stacked=self.stacked) for column in columns]


def latex_table(table: Table) -> str:
    """Columns that do not fit beside the others even in the smallest type continue in a second."""
    (header, rows, numeric), best = table.readable(), table.best_cells()
    columns = [
        _LatexColumn(
            name,
            [row[index] for row in rows],
            numeric[index],
            [(row, name) in best for row in range(len(rows))],
        )
        for index, name in enumerate(header)
    ]
    fit, parts = _arranged(columns)
    lines = []
    for number, part in enumerate(parts):
        notes = table.notes if number == len(parts) - 1 else ()
        lines += _environment(table.title + ", continued" * bool(number), part, fit, notes)
    needs = [rf"% Needs \usepackage{{booktabs{',longtable' * (len(rows) > LONG_ROWS)}}}."]
    if _JAPANESE.search("".join(lines)):
        needs.append(
            r"% Has Japanese text: use upLaTeX, LuaLaTeX with \usepackage{luatexja}, "
            "or XeLaTeX with a Japanese font."
        )
    signature = [f"% Signature: {table.signature}"] if table.signature else []
    return "\n".join(needs + signature + lines)


def _arranged(columns: list[_LatexColumn]) -> tuple[_Fit, list[list[_LatexColumn]]]:
    """The roomiest fit that holds the columns, or else the tightest and the columns in parts."""
    for fit in _fits():
        if fit.holds(widths := fit.widths(columns)):
            return fit, [columns]
    # The leading columns name the rows, so each part repeats them.
    labels = [0, 1] if len(columns) > 2 and not columns[1].numeric else [0]
    parts = [list(labels)]
    for index in range(len(labels), len(columns)):
        if parts[-1] != labels and not fit.holds([widths[n] for n in (*parts[-1], index)]):
            parts.append(list(labels))
        parts[-1].append(index)
    return fit, [[columns[index] for index in part] for part in parts]


def _fits() -> Iterator[_Fit]:
    usual, smaller, smallest = _SIZES
    yield _Fit(usual, False, LINE)
    for size, least in zip((smaller, smallest), WRAPPED_TEXT, strict=True):
        yield _Fit(size, False, LINE)
        for wrap_at in (LINE, *range(62, least - 1, -10)):
            yield _Fit(size, True, wrap_at)


def _environment(
    title: str, columns: Sequence[_LatexColumn], fit: _Fit, notes: Sequence[str]
) -> list[str]:
    names = [_cell(column, column.name, fit, align="b") for column in columns]
    cells = [
        [_cell(column, text, fit, bold=bold) for text, bold in zip(column.cells, column.bold)]  # noqa: B905
        for column in columns
    ]
    head = [r"\toprule", _row(names), r"\midrule"]
    body = [*map(_row, zip(*cells, strict=True)), r"\bottomrule"]
    aligns = "".join("lr"[column.numeric] for column in columns)
    caption = rf"\caption{{{_escaped(title, _VERY_LONG_WORD)}}}"
    margin = min(_SIZES[0].margin, fit.margin(fit.widths(columns)))
    size = rf"\{fit.size.command}\setlength\tabcolsep{{{margin:.1f}pt}}"
    below = [
        rf"{{\par\smallskip\footnotesize\raggedright {_escaped(note, _VERY_LONG_WORD)}\par}}"
        for note in notes
    ]
    if len(cells[0]) > LONG_ROWS:
        lines = [r"\begingroup" + size, rf"\begin{{longtable}}{{{aligns}}}", caption + r" \\"]
        lines += [*head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}"]
        return [*lines, *below, r"\endgroup"]
    lines = [r"\begin{table}[htbp]", r"\centering" + size, caption + r"\smallskip", _SHRINK]
    lines += [rf"\begin{{tabular}}{{{aligns}}}", *head, *body, r"\end{tabular}}"]
    return [*lines, *below, r"\end{table}"]


def _cell(column: _LatexColumn, text: str, fit: _Fit, align: str = "t", bold: bool = False) -> str:
    if not column.numeric and _width(text) > fit.wrap_at:
        width = f"{fit.wrap_at * fit.size.digit:.0f}pt"
        return rf"\parbox[{align}]{{{width}}}{{\raggedright {_escaped(text, _LONG_WORD)}\strut}}"
    first, *others = map(_escaped, column.lines(text, stacked=fit.stacked))
    first = rf"\textbf{{{first}}}" if bold else first
    if not others:
        return first
    return rf"\begin{{tabular}}[{align}]{{@{{}}r@{{}}}}{first}\\{others[0]}\end{{tabular}}"


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _width(text: str) -> float:
    """In digits, roughly and seldom too little."""
    return (
        1.04 * cell_len(text) + 0.55 * len(_WIDE.findall(text)) - 0.35 * len(_NARROW.findall(text))
    )


def _escaped(text: str, breakable: re.Pattern[str] | None = None) -> str:
    """A line may end inside the `breakable` words, such as addresses, if it must."""
    if breakable:
        text = breakable.sub(lambda word: "\n".join(re.findall(".{1,6}", word[0])), text)
    # TeX would join two hyphens into a dash.
    escaped = "-{}".join(part.translate(_ESCAPES) for part in re.split("-(?=-)", text))
    return escaped.replace("\n", r"\penalty500{}")
