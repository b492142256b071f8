"""Real pages, model-labelled on every layer. README.md gives the conventions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from midashi.structure import Structure


class LabelledPage(NamedTuple):
    path: Path
    site: str
    language: Literal["ja", "en"]
    gold: Structure


def labelled_pages(corpora: Path) -> Iterator[LabelledPage]:
    """Each labelled page, with its path under the unpacked corpora folder."""
    for file in sorted(Path(__file__).parent.glob("*.json")):
        labels = msgspec.json.decode(file.read_bytes())
        gold = msgspec.convert(labels, Structure)
        yield LabelledPage(corpora / labels["source"], labels["site"], labels["language"], gold)
