"""The Python snippets of the README and the docs run, and so do the examples."""

import re
import runpy
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SNIPPET = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    yield
    pyplot.close("all")


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_snippets_run(page):
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    for snippet in SNIPPET.finditer(text):
        # Padding makes a traceback point at the page's own line.
        source = "\n" * text.count("\n", 0, snippet.start(1)) + snippet[1]
        exec(compile(source, str(page), "exec"), namespace)


def test_the_api_reference_names_every_export():
    from dirtyowl import fast, reference, verify

    words = set(re.findall(r"\w+", (ROOT / "docs" / "api.md").read_text("utf-8")))
    assert {*fast.__all__, *reference.__all__, *verify.__all__} - words == set()


@pytest.mark.parametrize(
    ("script", "line"),
    [("octane", "+0nm"), ("receptors", "task kappa"), ("stocks", "partial correlation")],
)
def test_examples_run(script, line, monkeypatch, capsys):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 6))
    X[:, :3] += rng.normal(size=(60, 1))
    Y = X[:, :1] + X[:, 3:] + rng.normal(size=(60, 3))
    np.savez(
        "data.npz",
        X=X,
        Y=Y,
        y=np.arange(6) // 3 if script == "stocks" else Y.sum(axis=1),
        wavelength_nm=np.arange(6),
        tasks=["mu", "delta", "kappa"],
        tickers=list("ABCDEF"),
        sector_names=["bank", "oil"],
    )
    monkeypatch.setattr(sys, "argv", [script, "data.npz", "figure.svg"])
    runpy.run_path(str(ROOT / "examples" / f"{script}.py"))
    assert line in capsys.readouterr().out
    assert Path("figure.svg").stat().st_size > 1000
