"""A slice of `dirtyowl stress`, and proof that it notices wrong answers."""

from dataclasses import replace

import pytest
from typer.testing import CliRunner

from dirtyowl import fast
from dirtyowl.reports.cli import build_app
from dirtyowl.verify import stress


def run(*options):
    return CliRunner().invoke(build_app(), ["stress", *options])


def test_a_slice_is_certified():
    result = run("--count", "300")
    assert "300 certified" in result.output
    assert result.exit_code == 0


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(9303, id="a cluster larger than the working set enters whole"),
        pytest.param(2679, id="the same under a constraint"),
        pytest.param(2804, id="eps = 0 with large column means"),
        pytest.param(6342, id="MCP split of entries far below the penalty"),
        pytest.param(9777, id="a tiny coefficient that SCAD needs is not rounded to zero"),
        pytest.param(12484, id="SCAD on a covariance of condition 1e8"),
    ],
)
def test_hard_problems_are_certified(seed):
    assert stress.flaw(seed) is None


def test_a_slightly_wrong_solver_fails(monkeypatch):
    solve = fast.solve

    def inflated(problem):
        solution = solve(problem)
        return replace(solution, coef=1.001 * solution.coef)

    monkeypatch.setattr(fast, "solve", inflated)
    result = run("--count", "20")
    assert "FAIL seed" in result.output
    assert result.exit_code == 1
