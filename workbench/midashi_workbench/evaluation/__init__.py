"""Score systems, predictions and people against a dataset's gold."""

from midashi_workbench.evaluation.layout import Layout
from midashi_workbench.evaluation.results import Evaluation
from midashi_workbench.evaluation.running import score_dataset as evaluate
from midashi_workbench.evaluation.tables import result_tables

__all__ = ["Evaluation", "Layout", "evaluate", "result_tables"]
