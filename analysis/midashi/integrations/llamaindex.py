"""A LlamaIndex reader. It needs the `llamaindex` extra."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from os import PathLike

from llama_index.core.readers.base import BaseReader
from llama_index.core.schema import Document

from midashi.api import CHUNK_SIZE
from midashi.integrations.records import records
from midashi.systems import DEFAULT_SYSTEM, System

_FOR_FILTERS = ("source", "url", "main", "start", "end")
"""LlamaIndex embeds metadata with the text. Only the titles say what a chunk is about."""


@dataclass(kw_only=True)
class MidashiReader(BaseReader):
    """A document for each chunk of a page, or of the pages in a folder or an archive."""

    system: str | System = DEFAULT_SYSTEM
    size: int = CHUNK_SIZE
    length: Callable[[str], int] = len
    main: bool = False

    def lazy_load_data(
        self, file: str | PathLike[str], extra_info: Mapping[str, object] | None = None
    ) -> Iterator[Document]:
        for text, metadata in records(file, self.system, self.size, self.length, self.main):
            yield Document(
                text=text,
                metadata={**(extra_info or {}), **metadata},
                excluded_embed_metadata_keys=list(_FOR_FILTERS),
            )
