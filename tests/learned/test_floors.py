"""The shipped model was not trained on the demo, so a fall here is a real one."""

from midashi.scoring import METRICS
from midashi_workbench.evaluation.running import score_dataset
from midashi_workbench.store.datasets import Dataset

FLOORS = {"headings": 0.93, "pairs": 0.73, "repeats": 0.78, "segments": 0.76, "bcubed": 0.92}


def test_learned_holds_its_floors_on_the_demo(demo_workspace):
    evaluation = score_dataset(Dataset(demo_workspace, "demo"), ["learned"])
    (learned,) = evaluation.sources
    assert not any(learned.has_seen(page.entry.text_sha256) for page in evaluation.pages)
    reached = {
        name: METRICS[name].over(evaluation.scores("learned", METRICS[name].layer))
        for name in FLOORS
    }
    assert {name: value for name, value in reached.items() if value < FLOORS[name]} == {}
