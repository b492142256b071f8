"""Formulas as TeX: the author's own where the page holds it, else converted from MathML."""

import re

from turbohtml import Element, Text

from midashi.page import Box, Page

_PICTURE_OF_TEX = re.compile(r"\b(?:latex|tex|math|ql-img)\b")
"""The class of an image whose `alt` is TeX, or of its parent."""
_TYPESETTER = re.compile(rb"MathJax|mathjax|katex|<math-renderer")
IN_TEXT = re.compile(
    r"\\\((.{1,2000}?)\\\)|\\\[(.{1,2000}?)\\\]|\$\$([^$]++)\$\$"
    r"|\$(?=[^$\\^_]{0,80}+[\\^_])([^\s$][^$]*+)(?<=\S)\$(?!\d)",
    re.DOTALL,
)
"""TeX that waits in the text for a script to set it. Between single dollars, no prices."""

_COMMENT = re.compile(r"(?<![\\\d])%.*\n")
_DISPLAY_STYLE = re.compile(r"\{\\(?:display|text)style (.*)\}")
_SPECIAL = re.compile(r"[{}%#&$_\\]")
_INVISIBLE = re.compile("[\u2061-\u2064]")
_FUNCTIONS = frozenset("sin cos tan sinh cosh tanh log ln exp lim max min det".split())
_ACCENTS = {"¯": "bar", "‾": "bar", "^": "hat", "ˆ": "hat", "~": "tilde", "˜": "tilde"}
_ACCENTS |= {"→": "vec", "\u20d7": "vec", "˙": "dot", "¨": "ddot"}
_FORMS = {
    ("mfrac", 2): r"\frac{{{0}}}{{{1}}}",
    ("mroot", 2): r"\sqrt[{1}]{{{0}}}",
    ("msup", 2): "{0}^{{{1}}}",
    ("mover", 2): "{0}^{{{1}}}",
    ("msub", 2): "{0}_{{{1}}}",
    ("munder", 2): "{0}_{{{1}}}",
    ("msubsup", 3): "{0}_{{{1}}}^{{{2}}}",
    ("munderover", 3): "{0}_{{{1}}}^{{{2}}}",
}
_DEEPEST = 100


def find_formulas(page: Page) -> dict[int, str]:
    """The TeX for each box that shows a formula. It is empty for a further copy of one."""
    found = {}
    for element in page.document.iter_elements(("math", "script")):
        is_source = element.tag == "math" or (element.attr("type") or "").startswith("math/tex")
        if not is_source or (index := page.box_of.get(element)) is None:
            continue
        box = page.boxes[index]
        if box.tag == "math":
            if not box.style.hidden and (tex := _tex(box)):
                found[index] = tex
                drawn = element.parent.next_sibling if element.parent else None
                if isinstance(drawn, Element) and drawn.has_class("katex-html"):
                    found[page.box_of[drawn]] = ""
        elif element.text.strip() and not page.boxes[box.parent].style.hidden:
            found[index] = on_one_line(element.text)
            for drawn in element.previous_siblings:  # MathJax 2 draws before the source.
                if not isinstance(drawn, Element) or "MathJax" not in (drawn.attr("class") or ""):
                    break
                found[page.box_of[drawn]] = ""
    return found


def sets_tex(page: Page) -> bool:
    """A script would turn TeX in the page's text into formulas."""
    return bool(_TYPESETTER.search(page.source))


def on_one_line(tex: str) -> str:
    """A comment would swallow the lines after it."""
    return " ".join(_COMMENT.sub(" ", tex).split())


def tex_of_image(page: Page, image: Box) -> str:
    """Empty unless it is a picture of a formula."""
    is_formula = _PICTURE_OF_TEX.search(image.classes or page.boxes[image.parent].classes)
    return _tex(image) if is_formula else ""


def _tex(box: Box) -> str:
    element = box.element
    source = element.select_one('annotation[encoding*="tex" i]')
    written = source.text if source else element.attr("alttext") or element.attr("alt")
    tex = on_one_line(written or _converted(element, 0))
    styled = _DISPLAY_STYLE.fullmatch(tex)
    return styled[1].strip() if styled else tex.strip("$ ")


def _converted(node: Element | Text, depth: int) -> str:
    if isinstance(node, Text) or depth > _DEEPEST:
        return _literal(node.text)
    tag = node.tag
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if tag == "mspace":
        return r"\ "
    if tag in ("mi", "mo", "mn", "mtext", "ms"):
        text = _literal(node.text)
        if text in _FUNCTIONS:
            return f"\\{text} "
        return rf"\text{{{text}}}" if text and tag in ("mtext", "ms") else text
    children = [
        child
        for child in node
        if isinstance(child, Element) or (isinstance(child, Text) and child.data.strip())
    ]
    parts = [_converted(child, depth + 1) for child in children]
    if tag == "mover" and len(parts) == 2 and parts[1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if tag == "mfrac" and re.fullmatch("0[a-z]*", node.attr("linethickness") or ""):
        return "{" + r" \atop ".join(parts) + "}"
    if tag == "mmultiscripts" and parts:
        tags = [child.tag if isinstance(child, Element) else "" for child in children]
        split = tags.index("mprescripts") if "mprescripts" in tags else len(parts)
        return _scripts(parts[split + 1 :]) + parts[0] + _scripts(parts[1:split])
    if form := _FORMS.get((tag, len(parts))):
        if form.startswith("{0}") and len(children[0]) > 1:
            parts[0] = f"{{{parts[0]}}}"
        return form.format(*parts)
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mfenced":
        opening, closing = node.attr("open", "(") or "", node.attr("close", ")") or ""
        return _literal(opening) + ",".join(parts) + _literal(closing)
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    if tag == "mtr":
        return " & ".join(parts)
    # Two numbers side by side must not read as one.
    return "".join(
        " " * (before[-1:].isdigit() and part[:1].isdigit()) + part
        for before, part in zip(["", *parts], parts, strict=False)
    )


def _scripts(parts: list[str]) -> str:
    pairs = zip(parts[::2], parts[1::2], strict=False)
    return "".join(f"{{}}_{{{below}}}^{{{above}}}" for below, above in pairs)


def _literal(text: str) -> str:
    text = _INVISIBLE.sub("", " ".join(text.split()))
    return _SPECIAL.sub(lambda sign: r"\backslash " if sign[0] == "\\" else f"\\{sign[0]}", text)
