"""The tables of docs/methods.md: `python -m tests.benchmarks.papers corpora [--refit]`.

`--refit` first rebuilds the shipped model of `distance-auto` from the `segments` corpus.
"""

import argparse
import sys
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from time import process_time

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LinearRegression

from midashi.batch import Failure, map_pages
from midashi.experiments.census import census_table, irregularities
from midashi.experiments.grid import BestCells
from midashi.page import parse_page, read_page
from midashi.reporting.export import export_tables
from midashi.reporting.table import Column, Table
from midashi.scoring import METRICS, scorer, total
from midashi.scoring.statistics import bootstrap_interval
from midashi.systems import load_system
from midashi.systems.distance import auto as distance_auto
from midashi.systems.distance.trials import GRID, N1, N2, try_grid
from midashi.systems.repeats import REPEATS, REPEATS_BASIC
from midashi.systems.repeats.method import RepeatFinder
from midashi.systems.repeats.parameters import IMPROVEMENTS
from midashi.training.corpora import labelled_pages
from tests.papers.large_pages import LARGE_PAGES

LANGUAGES = {"real-ja": "Japanese", "real-en": "English"}
COMPARED = {"local": load_system("local"), "earlier": REPEATS_BASIC, "proposed": REPEATS}
ABLATED = {
    **{f"earlier + {name}": REPEATS_BASIC.with_settings({name: True}) for name in IMPROVEMENTS},
    **{f"proposed − {name}": REPEATS.with_settings({name: False}) for name in IMPROVEMENTS},
}
SYSTEMS = COMPARED | ABLATED
CORPUS_FIGURES = [
    ("headings-2018", "headings"),
    ("headings-2007", "headings"),
    ("hierarchy", "page_pairs"),
    ("records", "records"),
    ("records", "perfect_lists"),
]
FOLDS = 5


def sources(corpora):
    """The pages that are labelled on every layer count as a corpus for each language."""
    for source in labelled_pages(corpora):
        if source.corpus == "all-layers":
            yield source._replace(corpus=f"real-{source.language}")
        elif source.corpus in ("segments", *dict(CORPUS_FIGURES)):
            yield source


def fold_of(source):
    return int.from_bytes(sha256(source.site.encode()).digest()[:4]) % FOLDS


def on_pages(work, pages, argument=lambda source: source.gold):
    results = list(map_pages(work, [(source.path, argument(source)) for source in pages]))
    if failures := [result for result in results if isinstance(result, Failure)]:
        sys.exit(failures[0].message)
    return results


def score_systems(page, source):
    """Our own labels are matched exactly, as in the paper; the corpora's as their scorer does."""
    matching = "exact" if source.corpus in LANGUAGES else "lenient"
    layers = [layer for layer in REPEATS.layers if getattr(source.gold, layer) is not None]
    judges = {layer: scorer(page, source.gold, layer, matching) for layer in layers}
    answers = {name: system(page) for name, system in SYSTEMS.items()}
    return {
        name: total(
            judges[layer].score(answer) for layer in layers if layer in SYSTEMS[name].layers
        )
        for name, answer in answers.items()
    }


def first_paper(corpora):
    scored = {
        corpus: on_pages(score_systems, pages, lambda source: source)
        for corpus, pages in corpora.items()
        if corpus != "segments"
    }

    def metric(name, corpus, system, average="micro"):
        return METRICS[name].over([page[system] for page in scored[corpus]], average)

    for name, tables in [("repeats", "5 and 6"), ("headings", "7 and 8"), ("pairs", "9 and 10")]:
        partial = name == "repeats"
        rows = []
        for corpus, language in LANGUAGES.items():
            for system in list(COMPARED)[partial:]:
                c = getattr(total(page[system] for page in scored[corpus]), name)
                fa, miss = (c.partial_fa, c.partial_miss) if partial else (None, None)
                counts = [c.hit, c.fa, fa, c.miss, miss, c.precision, c.recall, c.f]
                rows.append([language, system, *counts, metric(name, corpus, system, "macro")])
        columns = ["Pages", "Method", "Perfect" if partial else "Hit", "Fa"]
        columns += [Column("Partial Fa", bracketed=True), "Miss"]
        columns += [Column("Partial Miss", bracketed=True), "P", "R", "F", "F, mean of pages"]
        yield Table(f"{name.capitalize()} (the paper's Tables {tables})", columns, rows)

    real = [(corpus, name) for name in ("repeats", "headings", "pairs") for corpus in LANGUAGES]
    yield Table(
        "Ablation on the real pages (F)",
        ["Method", *(f"{name.capitalize()}, {corpus[-2:]}" for corpus, name in real)],
        [[s, *(metric(name, corpus, s) for corpus, name in real)] for s in list(SYSTEMS)[1:]],
    )
    yield Table(
        "Ablation on the corpora",
        ["Method", *(f"{corpus}: {METRICS[name].label}" for corpus, name in CORPUS_FIGURES)],
        [[s, *(metric(name, corpus, s) for corpus, name in CORPUS_FIGURES)] for s in SYSTEMS],
    )


def against_wide_search(page, _):
    narrow, wide = (
        {entry.blocks for entry in RepeatFinder(page.lines, parameters).pool(parameters.threshold)}
        for parameters in (REPEATS.parameters, replace(REPEATS.parameters, breadth=40))
    )
    return sum(map(len, narrow)), sum(map(len, wide)), len(narrow & wide), len(wide)


def seconds(work, items):
    start = process_time()
    for item in items:
        work(item)
    return process_time() - start


def cost_of_the_search(corpora):
    pages = corpora["records"] + corpora["segments"]
    ours, most, same, repeats = np.sum(on_pages(against_wide_search, pages), axis=0).tolist()
    yield Table(
        "What the bound costs",
        ["Measure", "Value"],
        [
            [f"Blocks found, as a share of those at breadth=40 ({len(pages)} pages)", ours / most],
            ["Share of the repeats at breadth=40 that are found unchanged", same / repeats],
        ],
    )
    yield Table(
        "CPU seconds of repeats on made-up pages",
        ["Page", Column("n = 2,000", ".2f"), Column("n = 20,000", ".2f")],
        [
            [name, *(seconds(REPEATS, [parse_page(markup(n))]) for n in (2_000, 20_000))]
            for name, markup in LARGE_PAGES.items()
        ],
    )


def cell_of(n1, n2):
    return GRID.cells.index({"n1": n1, "n2": n2})


def choices_of_cell(training, tested):
    """For each way to set N1 and N2 from the training pages, the cell of each tested page."""
    cells = BestCells(training)
    estimator = distance_auto.fit_estimator(training)
    line = LinearRegression().fit(cells.statistics, cells.votes @ np.column_stack([N1, N2]))
    regressed = line.predict([trial.statistics for trial in tested]).round()
    return {
        "The paper's N1=6, N2=4": [cell_of(6, 4)] * len(tested),
        "Best fixed pair": [cells.scores.mean(axis=0).argmax()] * len(tested),
        "N1 and N2 regressed directly": [cell_of(*pair) for pair in regressed.clip(0, (16, 11))],
        "distance-auto": [cell_of(*estimator.thresholds(trial.statistics)) for trial in tested],
        "Each page's own best pair": [np.argmax(trial.scores) for trial in tested],
    }


def unseen_sites(corpora, trials):
    """Fitted on `segments` alone, and never on the site of the page that is scored."""
    known = list(zip(corpora["segments"], trials, strict=True))
    real = [source for corpus in LANGUAGES for source in corpora[corpus]]
    columns, rows = ["N1 and N2"], {}
    for title, pages in [
        ("segments", known),
        ("Real pages", list(zip(real, on_pages(try_grid, real), strict=True))),
    ]:
        scores, sites = {}, []
        for fold in sorted({fold_of(source) for source, _ in pages}):
            tested = [trial for source, trial in pages if fold_of(source) == fold]
            sites += [source.site for source, _ in pages if fold_of(source) == fold]
            training = [trial for source, trial in known if fold_of(source) != fold]
            for name, cells in choices_of_cell(training, tested).items():
                chosen = [trial.scores[cell] for trial, cell in zip(tested, cells, strict=True)]
                scores.setdefault(name, []).extend(chosen)
        columns += [f"{title} ({len(pages)})", f"{title}: gain over the fixed pair"]
        for name, values in scores.items():
            gains = np.subtract(values, scores["Best fixed pair"])
            rows.setdefault(name, [name]).extend([float(np.mean(values)), interval(gains, sites)])
    note = "Five folds by site. In brackets, the 95% interval from resampling sites."
    return Table("Mean BCubed F on unseen sites", columns, list(rows.values()), [note])


def interval(gains, sites):
    if not gains.any():
        return None
    low, high = bootstrap_interval([(gain, 1) for gain in gains], sites)
    return f"{gains.mean():+.3f} ({low:+.3f} to {high:+.3f})"


def second_paper(corpora):
    pages = [s for name, pages in corpora.items() if "hierarchy" not in name for s in pages]
    found = on_pages(irregularities, pages, lambda source: None)
    yield census_table([(source.corpus, each) for source, each in zip(pages, found, strict=True)])
    trials = on_pages(try_grid, corpora["segments"])
    yield from BestCells(trials).tables()[:3]
    yield unseen_sites(corpora, trials)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--refit", action="store_true")
    arguments = parser.parse_args()
    listed = sorted(sources(arguments.corpora), key=lambda source: source.corpus)
    corpora = {name: list(pages) for name, pages in groupby(listed, lambda source: source.corpus)}
    if arguments.refit:
        examples = ((read_page(source.path), source.gold) for source in corpora["segments"])
        distance_auto.SHIPPED.write_bytes(distance_auto.fit(examples) + b"\n")
    for section in (first_paper, cost_of_the_search, second_paper):
        print(export_tables(section(corpora), "md").decode(), flush=True)


if __name__ == "__main__":
    main()
