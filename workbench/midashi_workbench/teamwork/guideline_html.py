"""A guideline's Markdown as HTML that runs nothing and loads nothing."""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt

from midashi_workbench.store.guideline_drafts import picture_type
from midashi_workbench.translation import t


def guideline_html(text: str, picture: Callable[[str], bytes | None]) -> str:
    """`picture` gives the content of a picture by its name; any other image is left as text."""

    def image(renderer: object, tokens: Any, index: int, *context: object) -> str:
        name, alt = unquote(tokens[index].attrs["src"]), escape(tokens[index].content)
        data = picture(name)
        if data is None:
            missing = t("No picture {name} has been added", name=name)
            return f"<em>[{escape(missing)}]</em>"
        return (
            f'<img alt="{alt}" src="data:{picture_type(name)};base64,{b64encode(data).decode()}">'
        )

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.add_render_rule("image", image)
    return str(markdown.render(text))
