import csv
import io
import json
import pickle
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from lxml import etree
from openpyxl import load_workbook
from playwright.sync_api import expect

from midashi.reporting.charts import chart_file
from midashi.reporting.export import TABLE_FORMATS, export_tables
from midashi.reporting.table import Column, Table
from midashi.structure import Heading, Structure
from midashi_workbench.evaluation import Layout, evaluate, result_tables
from midashi_workbench.evaluation.chart import whole_chart
from midashi_workbench.evaluation.report import html_report
from midashi_workbench.store.datasets import Dataset
from tests.datasets import GOLD, add_page
from tests.importing.mocks import Listener

TABLE = Table(
    "Results: a/b",
    ["Page", "Fa", Column("Fa partial", bracketed=True), "F"],
    [["=1+1", 3, 2, -0.25], ["50% & _x_", 0, None, None], ["見出し|\n[a]\x1b", 1, 0, 2 / 3]],
    ["@note"],
    "gold 1234",
)


def exported(table_format):
    return export_tables([TABLE], table_format)


def test_csv_opens_in_excel_as_text_and_numbers():
    data = exported("csv")
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert rows[1] == ["'=1+1", "3", "2", "-0.25", "'@note", "gold 1234"]
    assert (rows[2][3], rows[3][0]) == ("–", "見出し| [a] ")


def test_several_tables_make_one_rectangular_csv():
    data = export_tables([Table("A", ["x"], [[1]]), Table("B", ["y"], [[2]])], "csv")
    assert data.decode("utf-8-sig").split() == ["Table,x,y", "A,1,", "B,,2"]


def test_a_workbook_has_no_formula():
    book = load_workbook(io.BytesIO(export_tables([TABLE, TABLE], "xlsx")))
    assert len(book.sheetnames) == 2
    assert [(cell.value, cell.data_type) for cell in book.active[2]] == [
        *(("=1+1", "s"), (3, "n"), (2, "n"), (-0.25, "n"))
    ]
    assert book.active["D3"].value == "–"


def test_json_keeps_numbers_and_nulls():
    (table,) = json.loads(exported("json"))["tables"]
    assert [row["F"] for row in table["rows"]] == [-0.25, None, 2 / 3]


def test_markdown_keeps_text_as_text():
    text = " ".join(exported("md").decode().split())
    assert (
        r"| =1+1 | 3 (2) | -0.250 | | 50% \& \_x\_ | 0 | – | | 見出し\| \[a\] | 1 (0) | 0.667 |"
        in text
    )


def test_latex_keeps_text_as_text():
    text = exported("tex").decode()
    assert r"50\% \& \_x\_ & 0 & -- \\" in text
    assert r"見出し\textbar{} {[}a{]}" in text and "a Japanese font" in text
    assert r"\begin{longtable}" in export_tables([Table("", ["n"], [[1]] * 50)], "tex").decode()


def test_a_table_is_a_data_frame_that_keeps_its_notes_when_it_is_reshaped():
    rows = [["all", "a", 3, 0.5], ["all", "b", None, 0.75]]
    table = Table("<F>", ["Set", "System", "Fa", "F"], rows, ["a note"], bold=["F"])
    assert isinstance(table, pd.DataFrame)
    assert list(map(str, table.dtypes))[2:] == ["Int64", "float64"]
    table = pickle.loads(pickle.dumps(table)).sort_values("F", ascending=False, ignore_index=True)
    assert table.records()[0] == {"Set": "all", "System": "b", "Fa": None, "F": 0.75}
    latex = export_tables([table], "tex").decode()
    assert "b & -- & \\textbf{0.750} \\\\\nall & a & 3 & 0.500" in latex and "a note" in latex
    in_notebook = etree.HTML(table._repr_html_())
    assert {"<F>", "System", "0.75", "a note"} <= set(in_notebook.itertext())


def test_a_grouped_or_pivoted_table_is_exported_with_its_labels():
    table = Table("", ["Page", "System", "F"], [["p", "a", 0.5], ["q", "a", 0.25]])
    means = table.groupby("System").mean(numeric_only=True)
    by_page = table.pivot(index="Page", columns="System", values="F")
    assert export_tables([means], "csv").decode("utf-8-sig").split() == ["System,F", "a,0.375"]
    assert export_tables([by_page], "csv").decode("utf-8-sig").split()[:2] == ["Page,a", "p,0.5"]


@pytest.mark.parametrize("table_format", TABLE_FORMATS)
def test_odd_tables_are_written_in_every_format(table_format):
    odd = Table("", ["File", "File"], [["caf\udce9.html", True]]), Table("Empty", ["x"], [])
    for tables in ([odd[0]], [odd[1]], odd):
        assert export_tables(tables, table_format)


def test_help_and_workers_do_not_load_pandas():
    code = "import sys; from midashi_workbench.cli import evaluate, runs, tune, experiment"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'pandas' not in sys.modules"], check=True
    )


@pytest.mark.skipif(not shutil.which("uplatex"), reason="needs TeX with Japanese support")
@pytest.mark.parametrize("preamble", ["", r"\usepackage{graphicx}\twocolumn"])
def test_latex_compiles_and_no_table_is_wider_than_the_line(demo_workspace, tmp_path, preamble):
    evaluation = evaluate(
        Dataset(demo_workspace, "demo"), ["repeats-basic", "distance(n1=4, n2=3)"]
    )
    tables = [TABLE, *result_tables(evaluation, Layout(statistics=True))]
    tables.append(Table("格子", ["n", *map(str, range(40))], [["a", *[0.5] * 40]]))
    if not preamble:  # A longtable cannot stand in two columns.
        long_row = ["日本語の長い見出し" * 9, "https://example.org/" + "Wide_path" * 9, 0.5]
        tables.append(Table("Long", ["Text", "Address", "F"], [long_row] * 45))
    (tmp_path / "tables.tex").write_bytes(export_tables(tables, "tex"))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,longtable}}{preamble}"
        r"\begin{document}\input{tables}\end{document}"
    )
    command = ["uplatex", "-interaction=nonstopmode", "-no-shell-escape", "paper"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert log.returncode == 0, log.stdout
    assert "Overfull \\hbox" not in log.stdout


def test_charts_are_also_pdf_and_png(dataset):
    chart = whole_chart(evaluate(dataset, ["tags"]), Layout())
    assert (chart_file(chart, "pdf")[:4], chart_file(chart, "png")[:4]) == (b"%PDF", b"\x89PNG")


def test_the_chart_is_an_svg_with_the_systems_names(dataset):
    chart = etree.fromstring(
        chart_file(whole_chart(evaluate(dataset, ["tags", "local"]), Layout()))
    )
    assert {"tags", "local", "Headings F"} <= set(chart.itertext())


def test_the_report_shows_diffs_and_runs_and_fetches_nothing(dataset, tab, tmp_path):
    with Listener() as mock:
        url = f"{mock.url}/"
        markup = f"<img src={url} onerror=window.ran=1><link rel=preconnect href={url}>"
        quoted = markup.replace("<", "&lt;")
        body = f"<title>{quoted}</title><p>{quoted}</p>{markup}<script>window.ran=1</script>"
        gold = Structure(headings=(Heading((0, len("".join(markup.split())))),))
        add_page(dataset, "hostile", body, gold=gold)
        report = tmp_path / "report.html"
        report.write_bytes(html_report(evaluate(dataset, ["tags"]), Layout()))

        tab.goto(report.as_uri(), wait_until="networkidle")
        tab.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        expect(tab.locator("td.Miss")).to_contain_text(["Part", markup])
        assert tab.get_by_role("img").evaluate("image => image.naturalWidth") > 0
        assert tab.evaluate("window.ran") is None
        assert mock.accepted == 0


def test_the_report_shows_errors_in_their_text_and_names_every_page(dataset, monkeypatch):
    monkeypatch.setattr("midashi_workbench.evaluation.report.PAGES_PER_SYSTEM", 1)
    monkeypatch.setattr("midashi_workbench.evaluation.report.ROWS_PER_PAGE", 1)
    add_page(dataset, "d", "<h1>Title</h1><p>text<p>Part<p>about d.", gold=GOLD)
    report = etree.HTML(html_report(evaluate(dataset, ["tags"]), Layout()))
    (miss,) = report.xpath("//td[@class='Miss']")
    assert miss.xpath("i/text() | mark/text()") == ["Title text", "Part", "about b."]
    others = report.xpath("//figure[figcaption='The other pages']//td/text()")
    assert others == ["d", "closed", "1", "1 missed"]
