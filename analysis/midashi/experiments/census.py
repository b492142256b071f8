"""§4.1: how many pages are irregular HTML, of each of the paper's three kinds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from turbohtml import Token, TokenType

from midashi.page import Page
from midashi.page.tag_stream import VOID, source_tokens
from midashi.reporting.table import Cell, Column, Table

OPTIONAL_END = frozenset(
    "body caption colgroup dd dt head html li optgroup option p rb rp rt rtc tbody td tfoot th "
    "thead tr".split()
)
KNOWN = (VOID | OPTIONAL_END).union(
    "a abbr acronym address applet article aside audio b bdi bdo big blink blockquote button "
    "canvas center cite code data datalist del details dfn dialog dir div dl em fieldset "
    "figcaption figure font footer form frameset h1 h2 h3 h4 h5 h6 header hgroup i iframe img ins "
    "isindex kbd label legend listing main map mark marquee math menu menuitem meter multicol nav "
    "nextid nobr noembed noframes noscript object ol output picture plaintext pre progress q ruby "
    "s samp script search section select selectedcontent slot small spacer span strike strong "
    "style sub summary sup svg table template textarea time title tt u ul var video xmp".split()
)
"""The elements that the HTML standard names, obsolete ones included."""
FOREIGN = ("svg", "math")


class Irregularities(NamedTuple):
    """How often each kind occurs on a page."""

    missing_end: int
    crossed: int
    unknown: int


def irregularities(page: Page, _: None = None) -> Irregularities:
    return count_irregularities(source_tokens(page))


def count_irregularities(tokens: Iterable[Token]) -> Irregularities:
    unclosed: list[str] = []
    open_now: Counter[str] = Counter()
    # Closed along with an element around them. If their own end tag still comes, they crossed it.
    overrun: Counter[str] = Counter()
    crossed = unknown = 0
    for token in tokens:
        tag = token.tag or ""
        if token.type is TokenType.START_TAG:
            # Custom elements have a hyphen, and SVG and MathML have names of their own.
            known = tag in KNOWN or "-" in tag or any(open_now[root] for root in FOREIGN)
            unknown += not known
            if known and not (tag in VOID or tag == "img" or token.self_closing):
                unclosed.append(tag)
                open_now[tag] += 1
        elif token.type is TokenType.END_TAG:
            if overrun[tag] and unclosed[-1:] != [tag]:
                overrun[tag] -= 1
                crossed += 1
            elif open_now[tag]:
                while (inner := unclosed.pop()) != tag:
                    open_now[inner] -= 1
                    overrun[inner] += inner not in OPTIONAL_END
                open_now[tag] -= 1
    missing = overrun.total() + sum(tag not in OPTIONAL_END for tag in unclosed)
    return Irregularities(missing, crossed, unknown)


def census_table(pages: Sequence[tuple[str, Irregularities]], notes: Sequence[str] = ()) -> Table:
    """`pages` has each page's category, which may be empty, and its counts."""
    groups: dict[str, list[Irregularities]] = defaultdict(list)
    for category, found in pages:
        groups[category or "(no category)"].append(found)
    listed = sorted(groups.items()) if any(category for category, _ in pages) else []
    rows: list[list[Cell]] = []
    for name, group in [*listed, ("All pages", [found for _, found in pages])]:
        kinds = [sum(map(bool, counts)) for counts in zip(*group, strict=True)]
        irregular = sum(map(any, group))
        rows.append([name, len(group), *kinds, irregular, 100 * irregular / len(group)])
    columns = ["Category", "Pages", "Missing end tag", "Crossed nesting", "Unknown tag", "Any"]
    return Table(
        "Pages with irregular HTML",
        [*columns, Column("Any (%)", ".1f")],
        rows,
        [
            "Counted on the tags as written. An end tag that HTML makes optional is not missed.",
            *notes,
        ],
    )
