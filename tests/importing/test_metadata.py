"""Sheets about pages, however they were saved."""

from io import BytesIO

import openpyxl
import pytest

from midashi.reporting.export import export_tables
from midashi_workbench.importing.listing import pages_table
from tests.importing.pages import failures, import_files, run_import, write_files
from tests.serving import midashi

PAGES = {"一.html": "<p>1", "shop/two.html": "<p>2", "shop/three.html": "<p>3"}
ROWS = [
    ["File", "URL", "Category", "Query", "Split"],
    [
        "一.html",
        "https://www.example.co.jp/a?b=1,2",
        "ニュースと天気",
        "緑茶, ほうじ茶の入れ方",
        "open",
    ],
    ["shop\\Two.html", "", "shop", "2024", "Closed "],
]


def delimited(separator=",", encoding="utf-8", above="", rows=ROWS, end="\n"):
    lines = [separator.join(f'"{cell}"' for cell in row) for row in rows]
    return (above + end.join(lines)).encode(encoding)


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["My pages"], [], *ROWS]:
        sheet.append([None, *(int(cell) if cell.isdigit() else cell or None for cell in row)])
    book.save(file := BytesIO())
    return file.getvalue()


SHEETS = {
    "plain.csv": delimited(),
    "excel.CSV": delimited(encoding="utf-8-sig", end="\r\n"),
    "japanese.csv": delimited(
        encoding="cp932", rows=[["ファイル名", "ＵＲＬ", "カテゴリ", "検索語", "分割"], *ROWS[1:]]
    ),
    "semicolons.csv": delimited(";", above="Pages, 2024\n;;;\n", end="\n\n"),
    "unicode.tsv": delimited("\t", "utf-16"),
    "notes.csv": delimited(
        rows=[[*ROWS[0], "Content"], *([*r, "It says:\n1,2,3,4,5,6"] for r in ROWS[1:])]
    ),
    "book.xlsx": workbook(),
}


def facts(dataset):
    return {e.id: (e.site, e.url, e.category, e.query, e.split) for e in dataset.entries()}


@pytest.mark.parametrize("name", SHEETS)
def test_every_way_of_saving_gives_the_same_facts(workspace, tmp_path, name):
    write_files(tmp_path, {name: SHEETS[name]})
    dataset, report = import_files(workspace, PAGES, sheet=tmp_path / name)
    assert not report.failed
    assert facts(dataset) == {
        "一": ("example.co.jp", *ROWS[1][1:]),
        "two": ("shop", "", "shop", "2024", "closed"),
        "three": ("shop", "", "", "", "closed"),
    }


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("page,split\ntwo,open\nthree,closed", "rows 2 and 3 put pages of one site, shop,"),
        ("page,split\ntwo,half", "row 2 has the split 'half'"),
        ("page,query\ntwo,a\ntwo.html,b", "rows 2 and 3 differ"),
        ("page,file\ntwo,a", "'page' and 'file' mean the same"),
        ("two,open", "no header row"),
        ('file;category\n一;"x, y"\ntwo;"unclosed\nthree;shop', "row 3 opens a quotation mark"),
        ('file,query\n一,"tea\ntwo,"cups"\nthree,pots', "row 2 opens a quotation mark"),
        ('file,query\n一,"tea\ntwo,cups"\nthree,pots', "row 2 opens a quotation mark"),
        ('file,note,query\n一,"tea,a\ntwo,,b', "row 2 opens a quotation mark"),
        ('file,query\n一,a\ntwo,"tea', "row 3 opens a quotation mark"),
        ('file,note,query\n一,"tea,a\ntwo.html,5 inch",b', "row 2 opens a quotation mark"),
        ('file,query,"note\n一,a,\ntwo,b,"c"\nthree,d,', "row 1 opens a quotation mark"),
        ('"Our pages\nfile,query\ntwo,tea', "row 1 opens a quotation mark"),
        ("file,query,category\n一,tea, cups,shop", "row 2 has more cells than the header"),
    ],
)
def test_an_unclear_sheet_changes_nothing(workspace, tmp_path, sheet, cause):
    dataset, _ = import_files(workspace, PAGES)
    before = dataset.manifest
    _, report = run_import(workspace, write_files(tmp_path, {"a.csv": sheet}) / "a.csv")
    assert cause in "".join(failures(report).values())
    assert dataset.manifest == before


def test_a_sheet_cannot_move_a_locked_split(workspace, tmp_path):
    dataset, _ = import_files(workspace, PAGES)
    dataset.set_splits({"shop": "open"})
    dataset.lock_split(locked=True)
    sheet = write_files(tmp_path, {"a.csv": "page,split\ntwo,closed"}) / "a.csv"
    assert "locked" in run_import(workspace, sheet=sheet)[1].failed[0].message
    assert dataset.entry("two").split == "open"


def test_the_list_of_pages_comes_back_as_a_sheet(workspace, tmp_path):
    dataset, _ = import_files(workspace, PAGES)
    where = "--dataset", "pages", "--workspace", workspace.root
    listed = midashi("dataset", "list", *where, "--format", "csv").stdout
    write_files(tmp_path, {"a.csv": listed.replace("three,shop", "three,other")})
    assert midashi("dataset", "metadata", tmp_path / "a.csv", *where).returncode == 0
    assert [entry.site for entry in dataset.entries()] == ["一", "other", "shop"]


def test_text_that_looks_like_a_formula_comes_back_unchanged(workspace, tmp_path):
    sheet = write_files(tmp_path, {"a.csv": "page,query\ntwo,-tea +cup"}) / "a.csv"
    dataset, _ = import_files(workspace, PAGES, sheet=sheet)
    sheet.write_bytes(export_tables([pages_table(dataset, dataset.entries())], "csv"))
    run_import(workspace, sheet=sheet)
    assert dataset.entry("two").query == "-tea +cup"


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_the_exported_list_comes_back_without_a_word(workspace, tmp_path, form):
    dataset, _ = import_files(workspace, PAGES)
    before = facts(dataset)
    listed = export_tables([pages_table(dataset, dataset.entries())], form)
    _, report = run_import(workspace, write_files(tmp_path, {f"a.{form}": listed}) / f"a.{form}")
    assert ([o.message for o in report.outcomes], facts(dataset)) == (["describes 3 pages"], before)


def test_merged_cells_hold_for_their_rows_and_an_unread_worksheet_is_named(workspace, tmp_path):
    book = openpyxl.Workbook()
    for row in [["file", "category"], ["two", "shop"], ["three"], ["一"]]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.create_sheet("More").append(["file", "query"])
    book.save(tmp_path / "a.xlsx")
    dataset, report = import_files(workspace, PAGES, sheet=tmp_path / "a.xlsx")
    assert [entry.category for entry in dataset.entries()] == ["", "shop", "shop"]
    assert report.outcomes[-1].message.endswith("is read, and not More")


def test_hidden_worksheets_errors_and_words_for_addresses_are_no_facts(workspace, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["file", "url", "query", "category"])
    book.active.sheet_state = "hidden"
    shown = book.create_sheet("Pages")
    for row in [["file", "url", "query"], ["two", "n/a", "tea"], ["three", None, "#N/A"]]:
        shown.append(row)
    book.active = shown
    book.save(tmp_path / "a.xlsx")
    dataset, report = import_files(workspace, PAGES, sheet=tmp_path / "a.xlsx")
    described = [(e.site, e.url, e.query) for e in map(dataset.entry, ("two", "three"))]
    assert described == [("shop", "", "tea"), ("shop", "", "")]
    assert report.outcomes[-1].message == "describes 2 pages; row 2: 'n/a' is no address"


def test_what_is_not_applied_gets_a_line_and_an_open_workbook_fails_nothing(workspace):
    sheet = 'note;file;query\n"one\nor; two";two;tea\n;three,cups'
    files = {"a.csv": sheet, "~$a.xlsx": b"\x05alice", "b.numbers": b"PK"}
    dataset, report = import_files(workspace, PAGES | files)
    assert (dataset.entry("two").query, report.failed) == ("tea", [])
    assert {o.source: o.message for o in report.outcomes if o.result == "skipped"} == {
        "in/a.csv, row 3": "there is no page three,cups",
        "in/~$a.xlsx": "not a web page",
        "in/b.numbers": "a kind of spreadsheet that is not read. Save it as XLSX or CSV",
    }
