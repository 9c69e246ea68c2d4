"""Local workers and a real Dask cluster give the results of one process, even if a worker dies."""

import os
import socket
from dataclasses import replace

import numpy as np
import pytest
from distributed import LocalCluster
from typer.testing import CliRunner

from dirtyowl.reports.cli import build_app
from dirtyowl.reports.pages import load
from dirtyowl.verify import cluster, trials
from dirtyowl.verify.context import Context
from dirtyowl.verify.data import Dataset
from dirtyowl.verify.registry import select_claims
from dirtyowl.verify.result import run_claim
from dirtyowl.verify.trials import Workers, WorkersError

(CLAIM,) = select_claims(["owl.error-bound.printed"])
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("dask")
    options = {"n_workers": 2, "threads_per_worker": 1, "local_directory": scratch}
    with LocalCluster(**options, **LOOPBACK) as local:
        yield local.scheduler_address


@pytest.fixture(params=["joblib", "dask"])
def executor(request):
    if request.param == "joblib":
        yield Workers(2)
    else:
        with cluster.connect(request.getfixturevalue("address")) as connected:
            yield connected


def evidence_of(record):
    return record["checks"], record["figures"]


def test_a_worker_killed_in_mid_run_loses_no_result(executor, tmp_path):
    marker, parent = tmp_path / "killed", os.getpid()

    def trial(context, item):
        if item == 25 and os.getpid() != parent and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), 9)
        return context.rng.random() + context.data.X[item, 0]

    context = Context(data=Dataset("mine", np.arange(60.0)[:, None], np.ones((60, 1))))
    found = replace(context, executor=executor).map("name", trial, range(60))
    assert marker.exists()
    assert found == context.map("name", trial, range(60))


@pytest.mark.parametrize("error", [ZeroDivisionError, FileNotFoundError])
def test_the_error_of_a_trial_is_the_claims_and_not_the_workers(executor, error):
    def trial(context, item):
        raise error

    with pytest.raises(error):
        Context(executor=executor).map("name", trial, [0])


def test_a_trial_that_kills_every_worker_ends_the_run(monkeypatch):
    monkeypatch.setattr(trials, "ATTEMPTS", 1)
    with pytest.raises(WorkersError, match="died at name/0"):
        Context(executor=Workers(2)).map("name", lambda *_: os._exit(1), [0])


@pytest.mark.parametrize("option", ["--jobs", "--scheduler"])
def test_the_report_does_not_depend_on_the_workers(option, address, tmp_path):
    workers = [option, "2" if option == "--jobs" else address]
    arguments = ["report", "--out", str(tmp_path), "--only", CLAIM.id, *workers]
    assert CliRunner().invoke(build_app(), arguments, catch_exceptions=False).exit_code == 0
    (record,) = load(tmp_path / "results.json")["claims"]
    assert evidence_of(record) == evidence_of(run_claim(CLAIM, Context()).record())


def test_a_worker_with_other_code_is_refused(address, monkeypatch):
    monkeypatch.setattr(cluster, "code_digest", lambda: "other")
    with cluster.connect(address) as executor, pytest.raises(WorkersError, match="other code"):
        Context(executor=executor).map("name", lambda *_: 0, [0])


def test_a_scheduler_that_is_absent_idle_or_lost_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "TIMEOUT", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        absent = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(WorkersError, match="cannot reach"), cluster.connect(absent):
            pass
    with LocalCluster(n_workers=0, **LOOPBACK) as idle:
        monkeypatch.setattr(cluster, "TIMEOUT", 3)
        with (
            pytest.raises(WorkersError, match="no workers"),
            cluster.connect(idle.scheduler_address),
        ):
            pass
        executor = cluster.Cluster(idle.get_client())
        executor.client.close()
        with pytest.raises(WorkersError, match="lost"):
            Context(executor=executor).map("name", lambda *_: 0, [0])
