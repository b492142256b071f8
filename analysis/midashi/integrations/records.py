"""Chunks as text and flat metadata, which is all that vector stores hold."""

from collections.abc import Callable, Iterator
from os import PathLike

from midashi.api import TEXT_LAYERS, analyze_all
from midashi.systems import System

Metadata = dict[str, str | int | bool]


def records(
    path: str | PathLike[str],
    system: str | System,
    size: int,
    length: Callable[[str], int],
    main: bool,
) -> Iterator[tuple[str, Metadata]]:
    for analysis in analyze_all(path, system=system, layers=TEXT_LAYERS):
        for chunk in analysis.chunks(size, length=length, main=main):
            metadata: Metadata = {
                "source": analysis.source,
                "url": chunk.url,
                "title": chunk.title,
                "path": " > ".join(chunk.path),
                "main": chunk.main,
                "start": chunk.span[0],
                "end": chunk.span[1],
            }
            yield chunk.text, metadata
