"""A real Dask scheduler and two workers on loopback."""

import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from distributed import Client, LocalCluster, get_worker

from midashi.batch import Workers, map_pages
from midashi.errors import MidashiError
from midashi.systems import load_system
from midashi_workbench.evaluation.running import score_dataset
from midashi_workbench.evaluation.tuning.search import Search, tune
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.workspace import Workspace
from tests.serving import free_port, midashi

PRIVATE = "not-for-workers"
# As on another machine, the workers can open nothing in the folder that holds the pages.
WORKER = f"""
import sys
from distributed.cli.dask_worker import main

def refuse(event, arguments):
    if event == "open" and "{PRIVATE}" in str(arguments[0]):
        raise PermissionError(arguments[0])

sys.addaudithook(refuse)
main()
"""


@pytest.fixture
def cluster(tmp_path):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    start = partial(subprocess.Popen, cwd=tmp_path, stderr=subprocess.DEVNULL)
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--port", str(port)]
    worker = [sys.executable, "-c", WORKER, address, "--no-nanny", "--nthreads", "1"]
    processes = [start(command + local) for command in (scheduler, worker, worker)]
    try:
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_results_though_a_worker_dies(cluster, demo_workspace, tmp_path):
    address, doomed = cluster
    root = Path(shutil.move(demo_workspace.root, tmp_path / PRIVATE))
    (root / "site.css").write_text(".t { font-weight: bold }")
    (root / "linked.html").write_text("<link rel=stylesheet href=site.css><p class=t>Title<p>text")
    command = ("analyze", root / "linked.html", "--system", "local")
    assert "  Title\n" in midashi(*command, "--scheduler", address).stdout

    dataset = Dataset(Workspace(root), "demo")
    systems = ["learned", "repeats"]
    remote, local = Workers(scheduler=address), Workers(jobs=1)
    search = Search(dataset, "distance", {"n1": "2:5", "n2": "1:3"})
    tuned = tune(search, remote)
    shutil.rmtree(dataset.workspace.hidden / "cache")
    assert (tuned.surface.ratios == tune(search, local).surface.ratios).all()

    def kill_a_worker(done, pages):
        if done == 1:
            doomed.kill()

    survived = score_dataset(dataset, systems, workers=remote, progress=kill_a_worker)
    assert doomed.wait(10) != 0
    assert len(survived.pages) == 12
    assert survived.pages == score_dataset(dataset, systems, workers=local, use_cache=False).pages


def test_a_single_worker_does_the_work_and_none_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("midashi.batch.CONNECT_SECONDS", 2)
    (tmp_path / "a.html").write_text("<p>text")
    tasks = [(tmp_path / "a.html", None)] * 20
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "protocol": "tcp://",
        "threads_per_worker": 1,
    }
    with LocalCluster(n_workers=0, processes=False, **options) as cluster:
        workers = Workers(scheduler=cluster.scheduler_address)
        with pytest.raises(MidashiError, match="has no workers"):
            list(map_pages(lambda page, _: page.text, tasks, workers))
        cluster.scale(1)
        cluster.wait_for_workers(1)
        places = list(map_pages(lambda page, _: get_worker().address, tasks, workers))
        assert places == list(cluster.scheduler.workers) * 20


def test_an_address_without_a_scheduler_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("midashi.batch.CONNECT_SECONDS", 0.2)
    nobody = Workers(scheduler=f"tcp://127.0.0.1:{free_port()}")
    with pytest.raises(MidashiError, match="No Dask scheduler answers"):
        list(map_pages(load_system("tags").run, [(tmp_path / "a.html", None)], nobody))
