"""The recipe for the shipped model, run on the demo's pages in place of the corpora."""

import pytest

from midashi.errors import MidashiError
from midashi.structure import LAYER_FIELDS, LAYERS, Structure
from midashi.systems.learned import LEARNED
from midashi.systems.learned.model import encode_model
from midashi.training.__main__ import rebuilt
from midashi.training.corpora import LabelledPage
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.gold import read_gold


@pytest.fixture
def pages(demo_workspace):
    demo = Dataset(demo_workspace, "demo")

    def labelled(entry):
        gold = read_gold(demo, entry.id).by_layer
        fields = {name: getattr(gold[n], name) for n in LAYERS for name in LAYER_FIELDS[n]}
        path, language = demo.snapshot_path(entry.id), entry.id[:2]
        marks = Structure(**fields)
        return LabelledPage("today", path, entry.site, language, entry.text_sha256, marks)

    return list(map(labelled, demo.entries()))


def test_a_rebuilt_model_runs_knows_its_pages_and_is_scored_by_language(pages):
    model, report = rebuilt(pages)
    system = LEARNED.with_model(encode_model(model))
    assert model.trained_on == {page.text_sha256[:16] for page in pages}
    assert system(pages[0].read()).layers == LAYERS
    [row] = [row for row in report.markdown().splitlines() if "today, ja | Main content F" in row]
    assert float(row.split("|")[-2]) > 0.8


def test_a_page_that_is_not_the_one_labelled_is_refused(pages):
    with pytest.raises(MidashiError, match="not the page that was labelled"):
        pages[0]._replace(path=pages[1].path).read()
