"""A LangChain document loader. It needs the `langchain` extra."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from os import PathLike

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

from midashi.api import CHUNK_SIZE
from midashi.integrations.records import records
from midashi.systems import DEFAULT_SYSTEM, System


@dataclass
class MidashiLoader(BaseLoader):
    """A document for each chunk of a page, or of the pages in a folder or an archive."""

    path: str | PathLike[str]
    _: KW_ONLY
    system: str | System = DEFAULT_SYSTEM
    size: int = CHUNK_SIZE
    length: Callable[[str], int] = len
    main: bool = False

    def lazy_load(self) -> Iterator[Document]:
        for text, metadata in records(self.path, self.system, self.size, self.length, self.main):
            yield Document(text, metadata=metadata)
