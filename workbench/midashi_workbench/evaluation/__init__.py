"""Score systems, predictions and people against a dataset's gold."""

from collections.abc import Sequence

from midashi.batch import ALL_CORES, Workers
from midashi.scoring import DEFAULT_MATCHING, Matching
from midashi_workbench.evaluation.layout import Layout
from midashi_workbench.evaluation.results import Evaluation
from midashi_workbench.evaluation.running import AnySystem, score_dataset
from midashi_workbench.evaluation.runs import log_use
from midashi_workbench.evaluation.tables import result_tables
from midashi_workbench.store.datasets import Dataset, Split

__all__ = ["Evaluation", "Layout", "evaluate", "result_tables"]


def evaluate(
    dataset: Dataset,
    systems: Sequence[AnySystem] = (),
    split: Split | None = None,
    matching: Matching = DEFAULT_MATCHING,
    workers: Workers = ALL_CORES,
) -> Evaluation:
    """Score systems given by name, as a `System` or as a function, and log any open-set use."""
    evaluation = score_dataset(dataset, systems, split, matching, workers)
    log_use(evaluation, "Python")
    return evaluation
