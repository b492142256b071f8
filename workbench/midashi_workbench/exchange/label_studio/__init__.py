"""Label Studio's JSON for HyperTextLabels, both ways.

A scope belongs to the heading it starts with, and relations chain the blocks of one repeat.
"""

from midashi_workbench.exchange.label_studio.reading import read_tasks
from midashi_workbench.exchange.label_studio.writing import LABELLING_CONFIG, write_tasks

__all__ = ["LABELLING_CONFIG", "read_tasks", "write_tasks"]
