"""Folders of Markdown, rivals, and keeping a workspace's systems in order."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from midashi.errors import MidashiError
from midashi.page import parse_page
from midashi.systems import RIVALS, load_system
from midashi.systems.predictions import Predictions
from midashi_workbench.cli.systems import command
from midashi_workbench.evaluation.answers import answer, answer_names, find_source
from midashi_workbench.store.systems import allow_system
from tests.datasets import GOLD
from tests.importing.mocks import Site

MARKDOWN = "# Title\n\ntext\n\n## Part\n"


def folder_of(name, text=MARKDOWN, encoding="utf-8"):
    Path(name).mkdir(exist_ok=True)
    Path(name, "a.md").write_text(text, encoding)
    return name


def scopes(structure):
    return [heading.scope for heading in structure.headings]


@pytest.mark.parametrize(
    ("name", "encoding"), [("out", "utf-8"), ("out/", "utf-16"), ("docling", "utf-8-sig")]
)
def test_a_folder_of_markdown_is_a_system_and_follows_edits(dataset, name, encoding):
    allow_system(dataset.workspace, folder_of(name, encoding=encoding))
    assert answer_names(dataset).count(name) == 1
    assert scopes(answer(dataset, "a", name)) == scopes(GOLD)
    folder_of(name, "# Part")
    assert scopes(answer(dataset, "a", name)) == [(9, 20)]
    with pytest.raises(MidashiError, match="no prediction for this page"):
        answer(dataset, "b", name)


def test_a_folder_is_read_only_once_it_was_named_and_has_markdown(dataset):
    with pytest.raises(MidashiError, match="no system out"):
        answer(dataset, "a", folder_of("out"))
    Path("empty").mkdir()
    with pytest.raises(MidashiError, match="has no Markdown files"):
        allow_system(dataset.workspace, "empty")


IMPORTED = {"one": "site/one/index.html", "index": "site/index.html", "ab": "site/a b.html"}


@pytest.mark.parametrize(
    ("source", "page_id"),
    [
        ("site/one/index.html", "one"),
        ("/home/me/site/one/index.html", "one"),
        ("C:\\crawl\\site\\index.html", "index"),
        ("./site/a b.html", "ab"),
        ("one/index.md", "one"),
        ("a b.html.md", "ab"),
        ("index.md", "index"),
        ("corpus/one/page.html", "one"),
        ("elsewhere/ab.html", "ab"),
    ],
)
def test_a_source_names_one_page_by_its_id_or_its_imported_path(source, page_id):
    pages = [SimpleNamespace(id=i, source=s, url="", text_sha256="0") for i, s in IMPORTED.items()]
    line = json.dumps({"source": source, "headings": []}).encode()
    found = Predictions(line, "file").for_pages(pages)
    for page in pages:
        if page.id == page_id:
            assert found.line_for(page) == line
        else:
            with pytest.raises(MidashiError, match="no prediction"):
                found.line_for(page)


def test_a_misspelt_key_is_refused_with_its_line():
    data = b'{"source": "a", "headings": []}\n{"source": "b", "headings": [{"Level": 1}]}'
    with pytest.raises(MidashiError, match=r'Line 2 of file: The key "Level" in headings'):
        Predictions(data, "file")


@pytest.mark.parametrize("name", RIVALS)
def test_a_rival_reads_the_page_and_fetches_nothing(name):
    pytest.importorskip(name)
    text = "<p>フェリーは一年中、毎日運航しています。大人の運賃は片道千二百円です。</p>" * 8
    with Site({}) as site:
        markup = (
            f"<html><meta charset=shift_jis><link rel=stylesheet href={site.url}/a.css><body>"
            f"<article><h1>島のフェリー</h1>{text}<img src={site.url}/a.png><h2>運賃</h2>{text}"
        )
        page = parse_page(markup.encode("shift_jis"))
        found = load_system(name)(page)
    assert scopes(found) == scopes(load_system("tags")(page))
    assert found.content and not site.requests


def test_systems_are_added_named_replaced_and_removed(dataset):
    def run(*arguments):
        options = ["--workspace", str(dataset.workspace.root)]
        return CliRunner().invoke(command, [*arguments, *options], catch_exceptions=False).stdout

    run("add", "mine", folder_of("out"))
    run("name", "mine", "私の方法 (2026)")
    assert "mine\t私の方法 (2026)\n" in run("list")
    assert find_source(dataset, "mine").label == "私の方法 (2026)"
    for taken in ("私の方法 (2026)", "learned"):
        with pytest.raises(MidashiError, match="already shown as"):
            run("name", "tags", taken)

    with pytest.raises(MidashiError, match="already a system"):
        run("add", "mine", folder_of("out", "# Part"))
    Path("bad.jsonl").write_text("{")
    with pytest.raises(MidashiError, match="Line 1"):
        run("add", "mine", "bad.jsonl", "--replace")
    assert scopes(answer(dataset, "a", "mine")) == scopes(GOLD)
    run("add", "mine", "out", "--replace")
    assert scopes(answer(dataset, "a", "mine")) == [(9, 20)]

    run("remove", "mine")
    assert "mine" not in run("list")
    assert len(list(dataset.workspace.root.glob("systems/removed/*/mine.jsonl"))) == 2
    with pytest.raises(MidashiError, match="tags cannot be removed"):
        run("remove", "tags")
