"""The `dirtyowl` command, end to end."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from dirtyowl.reports.cli import build_app
from dirtyowl.verify.checks import Verdict
from dirtyowl.verify.claims import owl_norm


def run(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


def claims_in(folder):
    results = json.loads((folder / "results.json").read_bytes())
    assert results["format"] == 1
    return {claim["id"]: claim for claim in results["claims"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("report") / "new" / "page"
    only = ["--only", "owl.clustering-squared.*", "--only", "data.breast-cancer"]
    outcome = run("report", "--out", out, "--seed", 5, *only)
    assert outcome.exit_code == 0
    assert "1 refuted, 1 observed; 0 unexpected" in outcome.stdout
    return out


def test_a_refutation_shows_statement_counterexample_and_correction(folder):
    page = (folder / "index.html").read_text(encoding="utf-8")
    assert re.search("As printed.*<math.*Counterexample.*Corrected.*<math.*<svg", page, re.DOTALL)
    assert "--seed 5 --level quick" in page
    (example,) = claims_in(folder)["owl.clustering-squared.printed"]["counterexamples"]
    assert "({0.7}, {0})" in example["conclusion"]["text"]


def test_owl_ties_features_among_which_the_lasso_chooses(folder):
    fits, clusters, _ = claims_in(folder)["data.breast-cancer"]["figures"]
    assert [row[1] for row in fits["rows"]] == pytest.approx([0.65, 0.65])
    (row,) = [row for row in clusters["rows"] if "worst radius" in row[0]]
    assert "worst perimeter" in row[0]
    assert row[3].count(",") < row[0].count(",")


def test_the_page_needs_no_network(folder):
    page = (folder / "index.html").read_text(encoding="utf-8")
    targets = re.findall(r'(?:href="|src="|url\()([^")]*)', page)
    assert targets
    assert all(target.startswith(("#", "data:")) for target in targets)
    assert "<script" not in page


def test_the_page_is_redrawn_from_the_json_alone(folder, tmp_path):
    (tmp_path / "results.json").write_bytes((folder / "results.json").read_bytes())
    assert run("redraw", tmp_path / "results.json").exit_code == 0
    assert (tmp_path / "index.html").read_bytes() == (folder / "index.html").read_bytes()


def test_surprises_and_crashes_are_reported_and_exit_with_1(tmp_path, monkeypatch):
    crashing = replace(owl_norm.CLAIMS[0], evidence=lambda _: 1 / 0, expected=Verdict.INCONCLUSIVE)
    surprising = replace(owl_norm.CLAIMS[1], expected=Verdict.REFUTED)
    monkeypatch.setattr(owl_norm, "CLAIMS", [crashing, surprising])
    outcome = run("report", "--out", tmp_path, "--only", crashing.id, "--only", surprising.id)
    assert outcome.exit_code == 1
    assert "ZeroDivisionError" in outcome.stdout
    assert "FAIL owl.oscar: holds, expected refuted" in outcome.stdout
    assert [claim["passed"] for claim in claims_in(tmp_path).values()] == [False, False]
    assert "Unexpected verdicts" in (tmp_path / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["report", "--only", "nothing*"], "no claim matches 'nothing*'"),
        (["report", "--seed", "-1"], "--seed"),
        (["report", "--level", "huge"], "--level"),
        (["report", "--jobs", "0"], "--jobs"),
        (["report", "--out", "file.json/page"], "cannot write"),
        (["redraw", "file.json"], "format 1"),
        (["redraw", "missing.json"], "missing.json"),
    ],
)
def test_wrong_usage_exits_with_2(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file.json").write_text('{"format": 2}')
    outcome = run(*arguments)
    assert outcome.exit_code == 2
    assert cause in outcome.output
    assert [path.name for path in tmp_path.iterdir()] == ["file.json"]


@pytest.mark.parametrize(
    ("target", "offered"), [(["--pyargs", "dirtyowl.verify"], True), ([], False)]
)
def test_other_projects_keep_the_names_of_the_pytest_options(target, offered, tmp_path):
    plugins = ["--disable-plugin-autoload", "-p", "dirtyowl.reports.pytest_hook"]
    command = [sys.executable, "-m", "pytest", *plugins, *target, "--help"]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert ("--seed" in shown.stdout) == offered
