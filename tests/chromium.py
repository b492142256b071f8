"""Find a Chromium for tests and benchmarks, installing one if the machine has none."""

import os
import subprocess
import sys
from pathlib import Path

from midashi_workbench.importing.render import find_chromium


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium())


def install():
    if find_chromium():
        return
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    release = Path("/etc/os-release")
    if is_root and release.exists() and "\nID=debian" in release.read_text():
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(
            ["apt-get", "install", "-y", "-qq", "chromium", "fonts-noto-cjk"],
            check=True,
            env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"},
        )
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__":
    install()
