"""Rebuild the shipped model of `learned`, and print its cross-validated scores.

python -m midashi.training CORPORA [--hold-out FILE]
"""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path

from midashi.structure import LAYERS
from midashi.systems.base import page_key
from midashi.systems.grid_search import folds_by_site
from midashi.systems.learned.model import SHIPPED, Model, encode_model
from midashi.systems.learned.network import on_one_thread
from midashi.systems.learned.pipeline import Pipeline
from midashi.systems.learned.stages import STAGES
from midashi.training.corpora import LabelledPage, labelled_pages, versions
from midashi.training.recipe import EVERYTHING, TrainingPage, fit_stage, fit_vocabulary
from midashi.training.report import Report

FOLDS = 4


@on_one_thread()
def rebuilt(sources: Sequence[LabelledPage]) -> tuple[Model, Report]:
    models = {fold: Model({}, {}) for fold in (*range(FOLDS), EVERYTHING)}
    pages, keys = [], set()
    originals: dict[int, Pipeline] = {}
    folds = folds_by_site([source.site for source in sources], FOLDS)
    for number, (source, fold) in enumerate(zip(sources, folds, strict=True)):
        page = source.read()
        for arrays, golds in versions(source, page) if page.lines else ():
            pages.append(TrainingPage(Pipeline(arrays, models[fold]), source.site, fold, golds))
            originals.setdefault(number, pages[-1].pipeline)
            keys.add(page_key(page.text_sha256))
    fit_vocabulary(pages, models)
    for stage in STAGES:
        print(f"Fitting {stage!r}", flush=True)
        fit_stage(stage, pages, models)
    report = Report()
    for number, pipeline in originals.items():
        source = sources[number]
        report.add("learned", source, source.read(), pipeline.predict(LAYERS))
    return models[EVERYTHING]._replace(trained_on=frozenset(keys)), report


def main() -> None:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, help="The folder of the unpacked corpora.")
    parser.add_argument(
        "--hold-out",
        type=Path,
        metavar="FILE",
        help="Leave out a fifth of the sites, and write the model here instead.",
    )
    options = parser.parse_args()
    pages = labelled_pages(options.corpora)
    model, report = rebuilt([p for p in pages if not (options.hold_out and p.is_held_out)])
    file = options.hold_out or SHIPPED
    file.write_bytes(encode_model(model))
    print(f"\n{report.markdown()}\n\nWrote {file} ({file.stat().st_size // 1000} kB).")


if __name__ == "__main__":
    main()
