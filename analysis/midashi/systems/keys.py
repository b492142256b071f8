"""Keys of a prediction that look meant and are not understood. Other extra keys are harmless."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from midashi.errors import MidashiError
from midashi.structure import LAYERS

_PLACES = "span xpath line lines text confidence reason"
_KNOWN = {
    "": f"source text_sha256 line_count {' '.join(LAYERS)} content_text markdown",
    "headings": f"{_PLACES} scope scope_to_line level kind",
    "repeats": "blocks lines confidence reason",
    "segments": _PLACES,
    "content": _PLACES,
}
_OTHER_WORDS = {
    "source": "id page page_id url file filename path",
    "text": "title heading name label",
    "headings": "headers titles outline sections toc",
    "repeats": "records lists",
    "content": "main main_content",
    "content_text": "main_text",
    "markdown": "md",
    "level": "depth rank lvl tag heading_tag heading_level children subheadings parent",
    "scope": "scope_end scope_span scope_lines",
}
_MEANING = {word: key for key, words in _OTHER_WORDS.items() for word in words.split()}
_ALIKE_BY_CHANCE = frozenset({"score", "scores", "scored", "context", "texts", "comments"})
_STANDS_IN = {
    "source": {"text_sha256"},
    "text": {"span", "xpath", "line", "lines"},
    "level": {"scope", "scope_to_line"},
    "scope": {"level", "scope_to_line"},
    "headings": {"markdown"},
    "content": {"markdown", "content_text"},
}


def check_keys(prediction: Mapping[str, Any]) -> None:
    _check(tuple(prediction), "")
    for layer in LAYERS:
        if isinstance(marks := prediction.get(layer), list | tuple):
            for keys in {tuple(mark) for mark in marks if isinstance(mark, dict)}:
                _check(keys, layer)


@lru_cache(maxsize=256)
def _check(keys: tuple[str, ...], layer: str) -> None:
    """A key is taken for a mistake only if the one that it resembles is missing."""
    known = _KNOWN[layer].split()
    for key in sorted(set(keys) - set(known) - _ALIKE_BY_CHANCE):
        word = key.strip().lower().replace("-", "_")
        meant = "".join(get_close_matches(word, known, 1, cutoff=0.8)) or _MEANING.get(word, "")
        if meant in known and {meant, *_STANDS_IN.get(meant, ())}.isdisjoint(keys):
            where = f" in {layer}" if layer else ""
            raise MidashiError(f'The key "{key}"{where} is not understood. Did you mean "{meant}"?')
