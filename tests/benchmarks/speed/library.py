"""CPU time on one core, in this process."""

import shutil
from contextlib import suppress
from functools import partial
from statistics import fmean

import trafilatura
from langchain_text_splitters import HTMLHeaderTextSplitter

from midashi import analyze
from midashi.batch import Workers
from midashi.errors import PageError
from midashi.page import read_page
from midashi.page.reading import require_text
from midashi.systems import BUILT_IN
from midashi_workbench.evaluation.running import score_dataset
from midashi_workbench.evaluation.tuning.search import PRESETS, Search, tune
from tests.benchmarks.speed.timing import Row, cpu_ms, quickest

SAMPLE_PAGES = 250
ONE_CORE = Workers(jobs=1)


def per_page(paths, *works):
    """Each page is met once by each work, in turn. The first only loads code and models."""
    for work in works:
        work(paths[0])
    times = [[cpu_ms(work, path) for work in works] for path in paths[1:]]
    return map(fmean, zip(*times, strict=True))


def with_text(paths):
    """An even sample. `analyze` refuses a page that only scripts would fill."""
    kept = []
    for path in paths[:: max(1, len(paths) // SAMPLE_PAGES)]:
        with suppress(PageError):
            require_text(read_page(path))
            kept.append(path)
    return kept


def analysis(bench):
    splitter = HTMLHeaderTextSplitter([(f"h{n}", f"h{n}") for n in range(1, 7)])
    for corpus in ("content-2026", "today", "headings-2007"):
        ours, extracting, splitting = per_page(
            with_text(bench.pages(corpus)),
            analyze,
            lambda path: trafilatura.extract(path.read_bytes()),
            lambda path: splitter.split_text(path.read_text("utf-8-sig")),
        )
        work = f"`analyze`, a page of `{corpus}`"
        yield Row(work, ours, "trafilatura", extracting)
        yield Row(work, ours, "LangChain", splitting)
    ours, extracting = per_page(
        with_text(bench.pages("content-2026")),
        lambda path: analyze(path, layers=("headings", "content")).markdown(main=True),
        lambda path: trafilatura.extract(path.read_bytes(), output_format="markdown"),
    )
    work = "The main content as Markdown, a page of `content-2026`"
    yield Row(work, ours, "trafilatura's Markdown", extracting)


def features(bench):
    works = {"the page model alone": read_page}
    works |= {f"system `{name}`": partial(analyze, system=name) for name in BUILT_IN}
    works["`learned` as Markdown"] = lambda path: analyze(path).markdown()
    works["`learned` as a prediction"] = lambda path: analyze(path).prediction()
    del works["system `learned`"]
    times = per_page(bench.pages("segments"), *works.values())
    for name, ours in zip(works, times, strict=True):
        yield Row(f"A page of `segments`, {name}", ours)


def large_page(bench):
    """Real bodies joined end to end, so that the large page has ten times the variety too."""
    bodies = [
        read_page(path).document.select_one("body").inner_html for path in bench.pages("records")
    ]
    tenths = ["".join(f"<div>{body}</div>" for body in bodies[n:100:10]) for n in range(10)]
    small, large = quickest(
        lambda: fmean(cpu_ms(analyze, markup.encode()) for markup in tenths),
        lambda: cpu_ms(analyze, "".join(tenths).encode()),
        rounds=3,
    )
    megabytes = len("".join(tenths).encode()) / 1e6
    yield Row(f"`analyze`, one page of {megabytes:.1f} MB", large, "a tenth of it", small)


def grids(bench):
    for corpus, system in (("segments", "distance"), ("records", "repeats")):
        dataset = bench.dataset(corpus)
        search = Search(dataset, system, PRESETS[system], folds=5)

        def uncached(work, dataset=dataset):
            shutil.rmtree(dataset.workspace.hidden / "cache", ignore_errors=True)
            return cpu_ms(work, workers=ONE_CORE)

        works = partial(tune, search), partial(score_dataset, dataset, [system])
        ours, once = quickest(*(partial(uncached, work) for work in works), rounds=2)
        work = f"`tune`, {len(search.grid.cells)} cells of `{system}` on `{corpus}`"
        yield Row(work, ours, "one evaluation", once)
