"""Heading hierarchy from repeated structure (Sha and others). Section numbers are the paper's.

The earlier method (§3.2) is the proposed one (§5) with its three improvements switched off.
"""

from dataclasses import replace

from midashi.systems.base import System
from midashi.systems.repeats.method import find_repeats, sweep
from midashi.systems.repeats.parameters import IMPROVEMENTS, RepeatParameters

REPEATS = System(
    "repeats",
    find_repeats,
    ("headings", "repeats"),
    RepeatParameters(),
    summary="Repeats, and headings corrected by them: the paper's proposed method",
    sweep=sweep,
)
REPEATS_BASIC = replace(
    REPEATS.with_settings(dict.fromkeys(IMPROVEMENTS, False)),
    name="repeats-basic",
    summary="Repeats, and headings corrected by them: the paper's earlier method",
)
