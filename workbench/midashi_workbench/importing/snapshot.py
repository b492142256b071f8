"""Freeze a page into one file that looks the same, runs nothing and fetches nothing.

The source is written out again token by token, not from its tree. A browser then repairs the
same markup in the same way, even into trees that cannot be serialised. And since every `<` in the
result opens a tag written here, no difference between parsers can bring unchecked markup to life.
"""

import re
from collections import Counter
from dataclasses import dataclass
from html import escape

from turbohtml import Token, TokenType, tokenize

from midashi.errors import PageError
from midashi.page import Assets, Page
from midashi.page.assets import base_url
from midashi.page.collapsed import boxes_to_open
from midashi.page.css.defaults import opening_css
from midashi.page.css.sheets import is_stylesheet
from midashi.page.document import page_text, parse_document
from midashi.page.encoding import decode
from midashi.page.tag_stream import TAG_STREAM_META, encode_tag_stream
from midashi_workbench.importing.attributes import ABSENT, frozen_attributes
from midashi_workbench.importing.css import freeze_css
from midashi_workbench.importing.embedding import Embedder

POLICY = (
    "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline' data:; "
    "base-uri 'none'; form-action 'none'"
)
# Neither property moves anything or is read by a system.
_ABSENT_STYLE = (
    f"[{ABSENT}]{{outline:1px dashed #8888;outline-offset:-1px;"
    "box-shadow:inset 0 0 0 100vmax #8881}"
)
_UNINHERITED = '@property --midashi-display{syntax:"*";inherits:false}'
_INLINE_NONE = re.compile(rb'( style="[^"]*?(?i:display)\s*+:\s*+)(?i:none)(?=\s*+!)')
_CHARSET = '<meta charset="utf-8">'
_PROLOGUE = re.compile(
    rf'{_CHARSET}<meta http-equiv=[^>]+><meta name="{TAG_STREAM_META}"[^>]+>'
    r"<style>[^<]+</style>"
)

# The tokenizer reads <noscript> as raw text, as with scripts on. Under another name it does not.
_NOSCRIPT = re.compile(r"</?noscript(?=[\s/>])", re.IGNORECASE)
_DISGUISE = "-midashi-off"
_DISGUISED = re.compile(rf"{_DISGUISE}(?<=(?i:noscript){_DISGUISE})")
_IN_HEAD_NOSCRIPT = frozenset(
    f"basefont bgsound link meta noframes style noscript{_DISGUISE}".split()
)
_KEPT_OF_LINK = frozenset(["id", "class", "media", "title"])
_PAST_LATIN_1 = re.compile("[^\0-\xff]")
_QUOTED_TYPE = re.compile(r"""\btype\s*=\s*["']""", re.IGNORECASE)
_EMPTIED = frozenset(["script", "iframe", "noembed", "noframes"])
_UNESCAPABLE = frozenset(["xmp", "plaintext"])


@dataclass(frozen=True)
class Snapshot:
    data: bytes
    missing_assets: tuple[str, ...]
    """Stylesheets first."""
    missing_sheets: int
    """How many of those are stylesheets."""


def freeze(page: Page, url: str = "", assets: Assets | None = None) -> Snapshot:
    """`url` and `assets` are those the page was parsed with."""
    embedder = Embedder(page, assets)
    markup = decode(page.source, page.document.encoding or "utf-8")
    markup = _NOSCRIPT.sub(rf"\g<0>{_DISGUISE}", _PROLOGUE.sub("", markup, count=1))
    writer = _Writer(page, markup, base_url(page.document, url), embedder)
    tokens = list(tokenize(markup, capture_source=True))
    split = next((i for i, token in enumerate(tokens) if not _opens(token)), len(tokens))
    opening, rest = writer.write(tokens[:split]), writer.write(tokens[split:])
    shared = "".join(
        f'{selector}{{{name}:url("{image}")}}'
        for (selector, name), image in embedder.shared_rules.items()
    )
    prologue = (
        f'{_CHARSET}<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f'<meta name="{TAG_STREAM_META}" content="{encode_tag_stream(page)}">'
        f"<style>{_ABSENT_STYLE}{_unhidden(page)}</style>" + (shared and f"<style>{shared}</style>")
    )
    data = _DISGUISED.sub("", f"{opening}{prologue}{rest}").encode("utf-8-sig", "replace")
    try:
        frozen_text = page_text(parse_document(data))
    except PageError as error:
        raise PageError(f"with its stylesheets and images inside, {error}") from None
    if frozen_text != page.text:
        raise PageError("the page cannot be frozen without changing its text")
    missing = (*embedder.missing_sheets, *embedder.missing_files)
    return Snapshot(data, missing, len(embedder.missing_sheets))


def opening_style(page: Page) -> str:
    """CSS that opens a snapshot's collapsed content. It is added as the snapshot is served."""
    boxes = page.boxes
    children: Counter[int] = Counter()
    places = []
    for box in boxes:
        children[box.parent] += 1
        places.append(children[box.parent])
    rules = ["[hidden=until-found i]{content-visibility:visible!important}"]
    for box in boxes_to_open(page):
        steps, index = [], page.box_of[box.element]
        while index > 0:
            steps.append(f">:nth-child({places[index]})")
            index = boxes[index].parent
        declarations = opening_css(box).replace(";", "!important;")
        if "important" in (box.element.attr("style") or "").lower():
            rules.append(_UNINHERITED)
            declarations = f"--midashi-{opening_css(box).partition(';')[0]};{declarations}"
        rules.append(f"body{''.join(reversed(steps))}{{{declarations}!important}}")
    return f"<style>@layer midashi{{{''.join(rules)}}}</style>"


def opened_snapshot(data: bytes, style: str) -> bytes:
    """A stored snapshot as annotators see it."""
    # One of format 1 may hold a shadow tree, which a browser would show in place of the page text.
    data = data.replace(b' shadowrootmode="', b' data-midashi-shadowrootmode="')
    if _UNINHERITED in style:  # No sheet beats an inline `!important`, but one can set a variable.
        data = _INLINE_NONE.sub(rb"\1var(--midashi-display,none)", data)
    return data.replace(_CHARSET.encode(), (_CHARSET + style).encode(), 1)


def _unhidden(page: Page) -> str:
    """Some pages hide themselves until a script has run. The engine reads them, so show them."""
    blocks = "html,body" if page.boxes[0].style.display == "block" else "html"
    return (
        "@layer midashi{html,body{visibility:visible!important;opacity:1!important}"
        f"{blocks}{{display:block!important}}}}"
    )


def _opens(token: Token) -> bool:
    """It may come before the first thing in the head."""
    if token.type is TokenType.TEXT:
        return not (token.data or "").strip(" \t\n\f\r")
    if token.type is TokenType.START_TAG:
        return token.tag in ("html", "head")
    return token.type is not TokenType.END_TAG


class _Writer:
    def __init__(self, page: Page, markup: str, base: str, embedder: Embedder) -> None:
        self.is_wide = bool(_PAST_LATIN_1.search(markup))
        self.base = base
        self.embedder = embedder
        self.head_noscripts = len(page.document.select("head > noscript"))
        self.in_head_noscript = False

    def write(self, tokens: list[Token]) -> str:
        start_tag, end_tag, text = TokenType.START_TAG, TokenType.END_TAG, TokenType.TEXT
        out = []
        just_opened = ""
        for token in tokens:
            kind = token.type
            if self.in_head_noscript:
                out.append(self._end_of_head_noscript(token, just_opened))
            if kind is text:
                if just_opened == "style":
                    out.append(freeze_css(token.data or "", self.base, self.embedder))
                elif just_opened not in _EMPTIED:
                    out.append(_escaped(token.data or ""))
                continue
            tag = token.tag or ""
            just_opened = tag if kind is start_tag else ""
            if kind is start_tag:
                out.append(self._start_tag(tag, token))
            elif kind is end_tag:
                out.append("</pre>" if tag == "xmp" else f"</{tag}>")
            elif kind is TokenType.DOCTYPE:
                out.append(f"<{(token.source or '')[1:].replace('<', ' ')}")
            else:
                out.append("<!---->")  # It keeps the text on its two sides apart.
        return "".join(out)

    def _start_tag(self, tag: str, token: Token) -> str:
        authored = dict(token.attrs or ())
        after = ""
        if tag in _UNESCAPABLE:
            tag, after = "pre", "\n"
        elif tag == f"noscript{_DISGUISE}" and self.head_noscripts:
            self.head_noscripts -= 1
            self.in_head_noscript = True
        elif tag == "link" and (css := self._linked_sheet(authored)) is not None:
            kept = {name: value for name, value in authored.items() if name in _KEPT_OF_LINK}
            return f"<style{_written(kept)}>{css}</style>"
        attributes = frozen_attributes(tag, authored, self.base, self.embedder)
        if tag == "input" and authored.get("type", "").lower() == "hidden":
            return self._hidden_input(attributes, token)
        return f"<{tag}{_written(attributes)}{'/' * token.self_closing}>{after}"

    def _hidden_input(self, attributes: dict[str, str], token: Token) -> str:
        """Written so that our parser puts it where it put the original's.

        turbohtml 1.16 wrongly moves one out of its table if the type is in quotes and the markup
        has any character past Latin-1.
        """
        del attributes["type"]
        if self.is_wide and _QUOTED_TYPE.search(token.source or ""):
            start, attributes["data-midashi-wide"] = '<input type="hidden"', "…"
        else:
            start = "<input type=hidden"
        return f"{start}{_written(attributes)} {'/' * token.self_closing}>"

    def _linked_sheet(self, link: dict[str, str]) -> str | None:
        if not is_stylesheet("link", link.get):
            return None
        return self.embedder.sheet(link["href"], self.base)

    def _end_of_head_noscript(self, token: Token, just_opened: str) -> str:
        """With scripts off, a tracking image ends the head. Make it do so with scripts on too."""
        if token.type is TokenType.END_TAG:
            self.in_head_noscript = token.tag != f"noscript{_DISGUISE}"
            return ""
        if _opens(token) or token.tag in _IN_HEAD_NOSCRIPT or just_opened in ("style", "noframes"):
            return ""
        self.in_head_noscript = False
        return "</noscript>"


def _written(attributes: dict[str, str]) -> str:
    """Ours come last and in order, so that a snapshot frozen again has the same bytes."""
    names = sorted(attributes, key=lambda name: name if name.startswith("data-midashi-") else "")
    return "".join([f' {name}="{_escaped(attributes[name])}"' for name in names])


def _escaped(text: str) -> str:
    return escape(text).replace("\r", "&#13;")
