"""A module for each subcommand of `midashi`, and what they share."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting_imports() -> Iterator[None]:
    """Modules stay until the process ends, so spare the garbage collector from searching them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
