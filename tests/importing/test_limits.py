"""Input past a stated limit is refused by name, within a cap on memory and processor time."""

import gzip
import os
import sys
import zipfile
from io import BytesIO

import pytest

from midashi_workbench.store.annotations import GOLD, read_annotation
from midashi_workbench.store.datasets import Dataset
from tests.importing.pages import write_files
from tests.serving import midashi

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps memory")

MEGABYTE = b" " * 2**20


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def capped_import(workspace, *arguments):
    where = "--dataset", "d", "--workspace", workspace.root
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return midashi("import", *arguments, *where, preexec_fn=capped, env=one_thread)


def zip_bomb():
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(300):
            archive.writestr(f"{number}.html", MEGABYTE)
    return file.getvalue()


def test_each_excess_is_refused_and_awkward_pages_are_not(workspace, tmp_path):
    sheets = {f"{n}.css": f'@import "{n + 1}.css";' * 10 for n in range(12)}
    files = {
        "large.html.gz": gzip.compress(b"<p>") + gzip.compress(MEGABYTE) * 4096,
        "bomb.zip": zip_bomb(),
        "imports.html": "<link rel=stylesheet href=0.css><p>a",
        "css.html": "<link rel=stylesheet href=big.css>" * 500 + "<p>a",
        "big.css": MEGABYTE,
        "elements.html": "<br>" * 1_100_000,
        "deep.html": "<div>" * 100_000 + "a",
        "quotes.html": "<style>" + r"\"url(' @font-face{ image-set(" * 50_000 + "</style><p>a",
        "strings.html": "<style>p{b:image-set('" + r"\"\'" * 200_000 + "</style><p>b",
    }
    folder = write_files(tmp_path / "in", files | sheets)
    workbook = write_files(tmp_path, {"in/bomb.xlsx": files["bomb.zip"]}) / "in/bomb.xlsx"
    run = capped_import(workspace, folder, workbook)
    refused = {line.split(": ")[1] for line in run.stderr.splitlines() if "the limit of" in line}
    names = ("large.html.gz", "bomb.zip", "bomb.xlsx", "imports.html", "css.html", "elements.html")
    assert refused == {f"in/{name}" for name in names}, run.stderr
    assert "d: 3 added, 1 skipped, 6 failed." in run.stderr


def test_a_long_list_that_half_changed_is_captured_again(workspace, tmp_path):
    def listing(name):
        items = (f"<h2>{name(n)}:</h2><p>{n % 150} yen<p>More" for n in range(10_000))
        return write_files(tmp_path, {"shop.html": "".join(items)}) / "shop.html"

    capped_import(workspace, listing(str), "--headings", "h2")
    run = capped_import(workspace, listing(lambda n: f"new {-n}" if n % 2 else n), "--update")
    assert run.returncode == 0, run.stderr
    record = read_annotation(Dataset(workspace, "d"), "shop", GOLD)
    kept = {heading.text for heading in record.marks.headings}
    assert kept == {f"{n}:" for n in range(0, 10_000, 2)}
    assert record.note.count("headings: ") == 5_000
