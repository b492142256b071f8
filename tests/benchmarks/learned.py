"""Score a model on the fifth of the sites that was held out from it, beside its rivals.

python -m midashi.training corpora --hold-out held-out.model
python -m tests.benchmarks.learned corpora held-out.model
"""

from argparse import ArgumentParser
from pathlib import Path

from midashi import analyze
from midashi.errors import PageError
from midashi.structure import Structure
from midashi.systems import load_system
from midashi.training.corpora import labelled_pages
from midashi.training.report import REPORTED, Report

RIVALS = {
    "tags": REPORTED,
    "repeats": ["more-repeats"],
    "docling": ["today"],
    "markitdown": ["today"],
    "trafilatura": ["today", "content-2026"],
}
"""Each with the corpora that it is run on."""


def analysed(page, system):
    """As `analyze` does it, which reads an empty page's `<noscript>`. A refused page scores 0."""
    try:
        analysis = analyze(page, system)
    except PageError:
        return page, Structure(headings=(), repeats=(), segments=(), content=())
    return analysis.page, analysis.structure


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model", type=Path)
    options = parser.parse_args()
    learned, report = load_system("learned").with_model(options.model.read_bytes()), Report()
    for source in labelled_pages(options.corpora):
        if source.is_held_out and source.corpus in REPORTED:
            page = source.read()
            report.add("learned", source, *analysed(page, learned))
            for name, corpora in RIVALS.items():
                if source.corpus in corpora:
                    report.add(name, source, page, load_system(name)(page))
    print(report.markdown())


if __name__ == "__main__":
    main()
