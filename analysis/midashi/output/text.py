"""The cleaned markup as Markdown and as plain text, by the parser's converter."""

import re

from turbohtml import Element, Markdown, Node, parse_fragment

_UNSEEN = "\xad\u200b\ufeff"
"""Soft hyphens and spaces of no width would keep a search from finding their word."""
_OPENING = "「『（【〈《“"
_CLOSING = "」』）】〉》”。、，．：！？:,'’"
_NO_EXPONENT = re.compile(r"\[.*\]|[^\w+−-]+|st|nd|rd|th|er|TM|SM", re.IGNORECASE)
_IN_A_VALUE = re.compile(r"[A-Za-z\d$£¥€￥]")
_ESCAPED_START = re.compile(r"^(\d*)\\(?=[-+#=>.)])")
_LETTER = re.compile(r"\w")
_WORD = re.compile(r"[+−-]?\w+")
_GOES_ON = re.compile(r"[A-Za-z\d]|[.,]\d")
_MARKUP_IN_TEX = re.compile(r"<(?=\S)|\](?=[(\[:])")
_HARMLESS = (
    ("_", "\ufdd0", re.compile(r"_(?<=[^\W_]_)(?=[^\W_])")),
    (".", "\ufdd1", re.compile(r"\.(?=\d)(?<=\d\.)")),
    ("#", "\ufdd2", re.compile(r"#(?<=>#)(?=\w)")),
)
"""The converter would write `max\\_age`, `1\\.5` and `\\#1`, which no search finds.
Non-characters stand in for these while it works."""


def to_markdown(html: str) -> str:
    html = _without(html, _UNSEEN)
    for _, stand_in, harmless in _HARMLESS:
        html = harmless.sub(stand_in, html.replace(stand_in, ""))
    text = parse_fragment(html, positions=False).to_markdown(_MARKDOWN)
    for sign, stand_in, _ in _HARMLESS:
        text = text.replace(stand_in, sign)
    return text


def to_plain_text(html: str) -> str:
    """A paragraph, an item or a table's row on a line, and no addresses."""
    return parse_fragment(_without(html, _UNSEEN), positions=False).to_markdown(_PLAIN)


def _without(text: str, characters: str) -> str:
    for character in characters:  # Far quicker than `translate`.
        text = text.replace(character, "")
    return text


def _beside(element: Element) -> tuple[str, str]:
    """The characters before and after an element; a space where it touches none."""

    def text(node: Node | None) -> str:
        return (node.text if node else "") or " "

    return text(element.previous_sibling)[-1], text(element.next_sibling)[0]


def _emphasis(element: Element, text: str) -> str:
    """The converter writes HTML wherever emphasis touches a letter, as it does in all Japanese."""
    before, after = _beside(element)
    if not _LETTER.search(element.text):
        return _unmarked(element, text)
    text = _marked(element, text)
    opening, core, closing = "", text, ""
    if before.isalnum() or after.isalnum():  # Punctuation must then stand outside.
        opening, core, closing = text.partition(text.lstrip(_OPENING).rstrip(_CLOSING))
    opens = _can_delimit(opening[-1:] or before, core[0], element.previous_sibling)
    if opens and _can_delimit(closing[:1] or after, core[-1], element.next_sibling):
        sign = "**" if element.tag == "strong" else "*"
        return f"{opening}{sign}{core}{sign}{closing}"
    return f"<{element.tag}>{text}</{element.tag}>"


def _can_delimit(outside: str, inside: str, neighbour: Node | None) -> bool:
    """By CommonMark's rules, a delimiter between these two characters is read as one."""
    if isinstance(neighbour, Element):
        if neighbour.tag in ("strong", "em"):
            return inside.isalnum() and outside.isalnum() and len(neighbour) == 1
        return not inside.isspace()  # Its markup stands between.
    return not inside.isspace() and (inside.isalnum() or not outside.isalnum())


def _struck(element: Element, text: str) -> str:
    """An old price stands apart from the new one."""

    def space(outside: str, inside: str) -> str:
        return " " * bool(_IN_A_VALUE.match(outside) or (outside.isalnum() > inside.isalnum()))

    before, after = _beside(element)
    text = _marked(element, text)
    return f"{space(before, text[:1])}~~{text}~~{space(after, text[-1:])}"


def _unmarked(element: Element, text: str) -> str:
    """The converter escapes a cell's bars again in what it is given back."""
    return text.replace("\\|", "|") if "|" in text and element.closest("td, th") else text


def _marked(element: Element, text: str) -> str:
    """The converter escapes an element's text as if it began a line, which it will not."""
    if "\\" in text and text != element.text:
        text = _ESCAPED_START.sub(r"\1", text)
    return _unmarked(element, text)


def _raised(element: Element, text: str) -> str:
    if _NO_EXPONENT.fullmatch(element.text):
        return _unmarked(element, text)
    if text.isdigit() and _is_numerator(element):
        return " " * _beside(element)[0].isdigit() + text
    return "^" + _grouped(element, text)


def _is_numerator(element: Element) -> bool:
    """As in ¹/₂, and not in m²/s."""
    bar = element.next_sibling
    below = bar.next_sibling if bar and bar.text in ("/", "⁄") else None
    return isinstance(below, Element) and below.tag == "sub"


def _lowered(element: Element, text: str) -> str:
    """H2O is clear as it stands."""
    before, after = _beside(element)
    if text.isdigit() and not before.isdigit() and not after.isdigit():
        return text
    return "_" + _grouped(element, text)


def _grouped(element: Element, text: str) -> str:
    """In brackets, unless it is plain where it ends."""
    words, text, after = element.text, _marked(element, text), element.next_sibling
    is_word = _WORD.fullmatch(words) and not element.select_one("sup, sub")
    is_next_mark = isinstance(after, Element) and after.tag == element.tag
    runs_on = after and not is_next_mark and _GOES_ON.match(after.text)
    return text if (is_word and not runs_on) or words[:1] + words[-1:] == "()" else f"({text})"


def _formula(element: Element, text: str) -> str:
    """Spaces mean nothing in TeX, and keep it from being read as a tag or a link."""
    tex = _MARKUP_IN_TEX.sub(r"\g<0> ", element.text).replace("`", "‘")
    around = element.parent
    is_displayed = isinstance(around, Element) and around.tag == "p" and len(around) == 1
    return f"$${tex}$$" if is_displayed else f"${tex}$"


def _as_it_is(element: Element, text: str) -> str:
    return text


def _plain_table(element: Element, text: str) -> str:
    rows = (
        " | ".join(" ".join(cell.to_markdown(_PLAIN).split()) for cell in row)
        for row in element.iter_elements("tr")
    )
    return "\n".join(f"| {row} |" for row in rows)


_IN_BOTH = {"sup": _raised, "sub": _lowered, "formula": _formula, "del": _struck}
_MARKDOWN = Markdown(
    tables=Markdown.Tables(header="detect"),
    converters={**_IN_BOTH, "strong": _emphasis, "em": _emphasis},
)
_PLAIN = Markdown(
    links=Markdown.Links(ignore=True),
    images=Markdown.Images(mode="alt"),
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
    document=Markdown.Document(block_spacing="single"),
    strip=("strong", "em", "code"),
    converters={
        **_IN_BOTH,
        "br": lambda element, text: "\n",
        "blockquote": _as_it_is,
        "pre": lambda element, text: element.text,
        "table": _plain_table,
    },
)
