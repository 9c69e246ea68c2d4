"""Interrupting and resuming a report, its data, its summary and its matrix of faults."""

import re
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from dirtyowl.reports.cli import build_app
from dirtyowl.reports.pages import load
from dirtyowl.verify.checks import Verdict
from dirtyowl.verify.claims import owl_norm
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.figures import Table
from dirtyowl.verify.trials import WorkersError

OSCAR = owl_norm.CLAIMS[1]


def report(out, *arguments):
    arguments = ["report", "--out", out, *arguments]
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


def study(name, trial, **options):
    def evidence(context):
        return Evidence(figures=[Table("", ["value"], [context.map("name", trial, range(4))])])

    return replace(OSCAR, id=name, evidence=evidence, expected=Verdict.OBSERVED, **options)


def values_in(folder):
    return [claim["figures"][0]["rows"][0] for claim in load(folder / "results.json")["claims"]]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (WorkersError, 2)])
def test_a_stopped_run_keeps_the_last_report_and_resumes(error, status, tmp_path, monkeypatch):
    computed = []

    def trial(context, item):
        computed.append(item)
        if len(computed) == 7:
            raise error
        return context.rng.random()

    monkeypatch.setattr(owl_norm, "CLAIMS", [study("mine", trial)])
    assert report(tmp_path, "--only", "mine").exit_code == 0
    before, values = contents(tmp_path), values_in(tmp_path)
    assert report(tmp_path, "--only", "mine").exit_code == status
    assert contents(tmp_path) == before
    assert "Resumed: 2 trials" in report(tmp_path, "--only", "mine").stdout
    assert computed == [0, 1, 2, 3, 0, 1, 2, 2, 3]
    assert values_in(tmp_path) == values
    assert sorted(path.name for path in tmp_path.iterdir()) == ["index.html", "results.json"]


def test_ctrl_c_ends_a_real_run_with_its_trials_saved(tmp_path):
    (tmp_path / "index.html").write_text("the last report")
    # A shell leaves Ctrl-C ignored in what it starts in the background.
    listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", f"{listen}; from dirtyowl.reports.cli import main; main()"]
    options = ["--out", tmp_path, "--only", "owl.sample-complexity", "--level", "full"]
    with subprocess.Popen([*command, "report", *options], stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(tmp_path.rglob("*.jsonl")):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert b"the same command resumes" in process.communicate()[1]
    assert process.returncode == 130
    assert contents(tmp_path) == {"index.html": b"the last report"}


def test_data_reaches_the_claims_that_use_it(tmp_path, monkeypatch):
    def trial(context, row):
        return context.data and context.data.Y[row, 0]

    claims = [study("mine.a", trial, uses_data=True), study("mine.b", trial)]
    monkeypatch.setattr(owl_norm, "CLAIMS", claims)
    np.savez(file := tmp_path / "my <b>data.npz", X=np.eye(4), y=np.arange(4))
    assert report(tmp_path, "--only", "mine.*", "--data", file).exit_code == 0
    assert values_in(tmp_path) == [[0, 1, 2, 3], [None] * 4]
    assert "my &lt;b&gt;data.npz" in (tmp_path / "index.html").read_text("utf-8")
    for arguments, cause in [
        (["--only", "mine.b", "--data", file], "none of the selected claims"),
        (["--data", tmp_path / "index.html"], "not an intact .npz"),
        (["--scheduler", ""], "give an address"),
    ]:
        outcome = report(tmp_path, *arguments)
        assert (outcome.exit_code, cause in outcome.output) == (2, True)


def test_the_summary_sorts_findings_by_verdict_and_leaves_surprises_out(tmp_path, monkeypatch):
    monkeypatch.setattr(owl_norm, "CLAIMS", [replace(OSCAR, expected=Verdict.REFUTED)])
    report(tmp_path, "--only", "owl.replication*", "--only", "owl.error-bound", "--only", OSCAR.id)
    page = (tmp_path / "index.html").read_text("utf-8")
    summary = re.search('<section class="findings">(.*?)</section>', page, re.DOTALL)[1]
    assert [heading or link for heading, link in re.findall('<h2>(.*?) <|"#(.*?)"', summary)] == [
        *("False as printed", "owl.replication.printed", "owl.replication"),
        *("Vacuous", "owl.error-bound"),
        *("Holds", "owl.replication"),
    ]


@pytest.mark.parametrize(("catches", "status"), [("oscar-off-by-one", 0), ("early-stop", 1)])
def test_the_full_level_draws_the_matrix(catches, status, tmp_path, monkeypatch):
    def evidence(context):
        return OSCAR.evidence(replace(context, level="quick"))

    monkeypatch.setattr(owl_norm, "CLAIMS", [replace(OSCAR, evidence=evidence, catches=(catches,))])
    assert report(tmp_path, "--only", OSCAR.id, "--level", "full").exit_code == status
    (row,) = load(tmp_path / "results.json")["matrix"]
    page = (tmp_path / "index.html").read_text("utf-8")
    assert (row["outcomes"]["oscar-off-by-one"], row["declared"]) == ("caught", [catches])
    assert 'title="oscar-off-by-one: caught"' in page
    assert ("owl.oscar does not catch" in page) == bool(status)
