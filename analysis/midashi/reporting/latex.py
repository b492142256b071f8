"""A table as a booktabs fragment to `\\input`."""

import re

from midashi.reporting.table import DASH, Table

LONG_ROWS = 40
"""A float cannot break across pages, so more rows than this make a `longtable`."""
LINE_LENGTH = 72
"""The characters in small type that a line of the article class holds."""
_USUAL_SIZE = r"\small"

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


def latex_table(table: Table) -> str:
    header, rows, numeric = table.readable()
    columns = "".join("lr"[right] for right in numeric)
    caption = rf"\caption{{{_escaped(table.title)}}}"
    size = _type_size([header, *rows])
    names = [_escaped(name) for name in header]
    if size != _USUAL_SIZE:
        names = [
            _stacked(name) if right else name for name, right in zip(names, numeric, strict=True)
        ]
    head = [r"\toprule", " & ".join(names) + r" \\", r"\midrule"]
    body = [*map(_row, rows), r"\bottomrule"]
    notes = [
        rf"{{\par\smallskip\footnotesize\raggedright {_escaped(note)}\par}}" for note in table.notes
    ]
    if len(rows) > LONG_ROWS:
        packages = "booktabs,longtable"
        lines = [r"\begingroup" + size, rf"\begin{{longtable}}{{{columns}}}", caption + r" \\"]
        lines += [*head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}"]
        lines += [*notes, r"\endgroup"]
    else:
        packages = "booktabs"
        lines = [r"\begin{table}[htbp]", r"\centering" + size, caption + r"\smallskip"]
        lines += [rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}"]
        lines += [*notes, r"\end{table}"]
    needs = [rf"% Needs \usepackage{{{packages}}}."]
    if re.search("[\u3000-\u9fff\uff00-\uffef]", "".join(lines)):
        needs.append("% Has Japanese text: use XeLaTeX or LuaLaTeX with a Japanese font.")
    signature = [f"% Signature: {table.signature}"] if table.signature else []
    return "\n".join(needs + signature + lines)


def _type_size(rows: list[list[str]]) -> str:
    """The largest at which the table is likely to fit the line."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    if sum(widths) + 2.5 * len(widths) <= LINE_LENGTH:
        return _USUAL_SIZE
    if sum(widths) + 1.5 * len(widths) <= LINE_LENGTH * 1.15:
        return r"\footnotesize\setlength\tabcolsep{3pt}"
    return r"\scriptsize\setlength\tabcolsep{1.5pt}"


def _stacked(name: str) -> str:
    """A column's name on two lines, so that a wide table needs less room."""
    first, space, last = name.rpartition(" ")
    return rf"\shortstack[r]{{{first}\\{last}}}" if space else name


def _row(cells: list[str]) -> str:
    return " & ".join(map(_escaped, cells)) + r" \\"


def _escaped(text: str) -> str:
    """TeX would also join two hyphens into a dash."""
    return "-{}".join(part.translate(_ESCAPES) for part in re.split("-(?=-)", text))
