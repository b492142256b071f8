"""Messages in the viewer's language. One gettext catalogue a language serves Python and the canvas.

A message is a whole sentence with named placeholders: `t("Assigned to {name}.", name=name)`.
"""

from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = {"en": "English", "ja": "日本語"}

language: ContextVar[str] = ContextVar("language", default="en")
"""That of the request or screen being served."""


def t(message: str, /, **values: object) -> str:
    return catalogue(language.get()).get(message, message).format(**values)


def tn(singular: str, plural: str, count: int, /, **values: object) -> str:
    """`{count}` stands for the number. Japanese has one form, so a catalogue has one too."""
    english = singular if count == 1 else plural
    return catalogue(language.get()).get(singular, english).format(count=f"{count:,}", **values)


def N_(message: str) -> str:
    """Enter a constant in the catalogue. It is given to `t` when it is shown."""
    return message


@cache
def catalogue(code: str) -> dict[str, str]:
    """Translations by their English message."""
    if code == "en":
        return {}
    from babel.messages.pofile import read_po

    with Path(__file__).with_name(f"{code}.po").open("rb") as file:
        pairs = [(_first(message.id), _first(message.string or "")) for message in read_po(file)]
    return {english: translated for english, translated in pairs if english and translated}


def _first(forms: str | tuple[str, ...] | list[str]) -> str:
    return forms if isinstance(forms, str) else forms[0]
