"""The adapters, against the real LangChain and LlamaIndex."""

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import SimpleDirectoryReader
from llama_index.core.schema import MetadataMode

from midashi.integrations.langchain import MidashiLoader
from midashi.integrations.llamaindex import MidashiReader

FARES = "## Fares\n\nAdults pay six euros, and children pay three."


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ferry.html").write_text(
        "<title>Ferry</title><link rel=canonical href=https://ferry.example/>"
        "<h1>Guide</h1><p>The ferry leaves the north pier twice a day."
        "<h2>Fares</h2><p>Adults pay six euros, and children pay three."
    )
    return tmp_path


def test_langchain_indexes_and_finds_a_chunk(folder):
    documents = MidashiLoader(folder, system="tags", size=80).load()
    store = InMemoryVectorStore.from_documents(documents, DeterministicFakeEmbedding(size=16))
    (found,) = store.similarity_search(FARES, k=1)
    assert len(documents) == 2
    assert found.page_content == FARES
    assert found.metadata.items() >= {"path": "Guide > Fares", "title": "Ferry"}.items()
    assert found.metadata["url"] == "https://ferry.example/"


def test_llamaindex_reads_a_folder_and_embeds_only_titles_with_the_text(folder):
    reader = MidashiReader(system="tags", size=80)
    _, fares = SimpleDirectoryReader(folder, file_extractor={".html": reader}).load_data()
    embedded = fares.get_content(MetadataMode.EMBED)
    assert fares.text == FARES
    assert fares.metadata["file_name"] == "ferry.html"
    assert "Guide > Fares" in embedded
    assert "ferry.example" not in embedded
