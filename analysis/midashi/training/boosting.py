"""Fitting forests afresh with LightGBM. Only the rebuilding of the shipped model needs it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np

from midashi.systems.learned.ranges import Array
from midashi.systems.learned.trees import Features, Forest, Node, Targets, forest_of

BINNING = {"max_bin": 24, "bin_construct_sample_cnt": 10_000, "enable_bundle": False}
"""Few distinct thresholds make both fitting and scoring quick."""
COMMON = {"objective": "binary", "force_col_wise": True, "deterministic": True, "verbose": -1}


class TreeSettings(NamedTuple):
    """Scoring takes time in proportion to `trees`, and more with `depth`."""

    trees: int
    depth: int = 5
    rate: float = 0.1
    leaf_samples: int = 20
    l2: float = 5.0
    feature_share: float = 0.2
    random_thresholds: bool = False
    """As in extremely randomised trees, which carry over better from few sites."""


def fit_forests(
    table: Features, targets: Targets, subsets: Sequence[Array], settings: TreeSettings
) -> Iterator[Forest]:
    """One forest for each subset of the samples, given by their indexes."""
    parameters = (
        COMMON
        | BINNING
        | {
            "max_depth": settings.depth,
            "num_leaves": 5 * settings.depth,
            "learning_rate": settings.rate,
            "min_data_in_leaf": settings.leaf_samples,
            "lambda_l2": settings.l2,
            "extra_trees": settings.random_thresholds,
            "feature_fraction": settings.feature_share,
        }
    )
    labels = targets.labels.astype(np.float32)
    samples = lightgbm.Dataset(table.values.T, labels, weight=targets.weights, params=parameters)
    samples.construct()
    for subset in subsets:
        booster = lightgbm.train(parameters, samples.subset(subset.tolist()), settings.trees)
        roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
        yield forest_of([_node(root, table.names) for root in roots], settings.depth)


def _node(dumped: dict[str, Any], names: Sequence[str]) -> Node:
    if "split_feature" not in dumped:
        return Node(dumped["leaf_value"], dumped.get("leaf_count", 1), (names[0], np.inf))
    test = names[dumped["split_feature"]], dumped["threshold"]
    children = _node(dumped["left_child"], names), _node(dumped["right_child"], names)
    return Node(0, dumped["internal_count"], test, children)
