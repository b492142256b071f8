"""One comparison, and the clocks that make it."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

MIDASHI = Path(sys.executable).with_name("midashi")


class Row(NamedTuple):
    work: str
    ours: float
    against: str = ""
    theirs: float | None = None
    unit: str = "ms"

    def markdown(self):
        cells = [self.work, self._shown(self.ours), "", ""]
        if self.theirs:
            cells[2:] = (
                f"{self.against}: {self._shown(self.theirs)}",
                f"{self.ours / self.theirs:.2f}×",
            )
        return f"| {' | '.join(cells)} |"

    def _shown(self, value):
        return f"{value:,.{value < 100:d}f} {self.unit}"


def cpu_ms(work, *arguments, **options):
    start = time.process_time()
    work(*arguments, **options)
    return 1000 * (time.process_time() - start)


def run(*command):
    """Run a program to its end, with bytecode cached as after an installation."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(list(map(str, command)), env=environment, check=True, **quiet)
    return 1000 * (time.perf_counter() - start)


def peak_megabytes(*command):
    # A child starts with its parent's peak, so a small process of its own does the asking.
    probe = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", probe, *map(str, command)]))
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def quickest(*works, rounds):
    """The least time of each, taking turns so that a busy spell hits all alike."""
    return [
        min(times)
        for times in zip(*([work() for work in works] for _ in range(rounds)), strict=True)
    ]
