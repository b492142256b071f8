"""Wall time of whole commands, start-up included."""

import shutil
import sys
from functools import partial

from msgspec.structs import replace

from midashi_workbench.store.gold import read_gold
from tests.benchmarks.speed.timing import MIDASHI, Row, peak_megabytes, quickest, run
from tests.datasets import write_gold


def start_up(bench):
    page = sorted(pages := bench.pages("headings-2007"), key=lambda path: path.stat().st_size)[
        len(pages) // 2
    ]
    script = "import sys, trafilatura; trafilatura.extract(open(sys.argv[1], 'rb').read())"
    helping, analysing, peer = quickest(
        partial(run, MIDASHI, "--help"),
        partial(run, MIDASHI, "analyze", page),
        partial(run, sys.executable, "-c", script, page),
        rounds=10,
    )
    yield Row("`midashi --help`", helping, "trafilatura, imported and run", peer)
    yield Row("`midashi analyze`, one page", analysing, "the same", peer)


def batches(bench):
    analyse = [MIDASHI, "analyze", "--format", "jsonl"]
    small, large = ([*analyse, bench.copies(count)] for count in (300, 3_000))
    few, many = run(*small, "--jobs", 1), run(*large, "--jobs", 1)
    yield Row("`midashi analyze --jobs 1`, 3,000 pages", many, "300 pages", few)
    yield Row("The same with `--jobs 2`", run(*large, "--jobs", 2), "one core", many)
    memory = peak_megabytes(*large), "300 pages", peak_megabytes(*small, "--jobs", 2)
    yield Row("Its largest process", *memory, unit="MB")


def workbench(bench):
    dataset = bench.dataset("headings-2007")
    where = ["--workspace", dataset.workspace.root, "--dataset"]
    count = len(dataset.entries())
    corpus = bench.corpora / "headings-2007"
    yield Row(f"`midashi import`, {count} pages", run(MIDASHI, "import", corpus, *where, "again"))

    shutil.rmtree(dataset.workspace.hidden / "cache", ignore_errors=True)
    evaluate = partial(run, MIDASHI, "evaluate", *where, dataset.name)
    first = evaluate()
    page_id = dataset.entries()[0].id
    gold = read_gold(dataset, page_id).by_layer["headings"]
    write_gold(dataset, page_id, replace(gold, headings=gold.headings[1:]), "benchmark")
    work = f"`midashi evaluate`, {count} pages, after one's gold changed"
    yield Row(work, evaluate(), "the first run", first)

    exported = bench.scratch / "exported.zip"
    yield Row(f"`midashi export`, {count} pages", run(MIDASHI, "export", exported, *where, "again"))
    yield Row(f"`midashi train`, {count} pages", run(MIDASHI, "train", *where, "again"))
