"""How long work tells a command or a screen how far it has come."""

from collections.abc import Callable

Progress = Callable[[int, int], object]
"""Told how many pages are done, and of how many."""


def unwatched(done: int, total: int) -> None:
    pass
