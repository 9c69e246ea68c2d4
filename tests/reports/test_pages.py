"""Pages are self-contained, drawn from JSON, and treat outside text as text."""

import json
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

from dirtyowl.reports import pages
from dirtyowl.reports.layers import DRAW, Place
from dirtyowl.reports.maths import typeset
from dirtyowl.reports.plots import draw
from dirtyowl.reports.suite import Run, suite_record
from dirtyowl.verify import figures
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.plain import to_plain
from dirtyowl.verify.registry import all_claims
from dirtyowl.verify.result import Result

MARKUP = "<b>bold</b> & $5"


def record(*exhibits, **texts):
    claim = replace(all_claims()[0], **texts)
    return suite_record(Run([Result(claim, Context(), Evidence(figures=exhibits))]), Context())


def test_every_kind_of_layer_is_drawn_with_its_labels():
    x = np.array([1.0, 2, 4])
    phase = [figures.HeatMap("recovery", x, x[:2], np.ones((2, 3))), figures.Limit("theory", x, x)]
    rate = [
        figures.Curve("error", x, 1 / x, 0.9 / x, 1.1 / x),
        figures.Points("trials", x, [1, np.nan, np.inf]),
        figures.Limit("level", y=1),
        figures.Limit("edge", x=2),
    ]
    bars = [figures.Bars(name, ["u", "v", "w"], x, x - 0.5, x + 0.5) for name in ("one", "two")]
    panels = [
        figures.Panel("sparsity", "samples", phase),
        figures.Panel("rows", "size", rate, xscale="log", yscale="log"),
        figures.Panel("method", "score", bars),
    ]
    images = draw(to_plain(figures.Figure("", panels), strict=True))
    for panel, image in zip(panels, images, strict=True):
        texts = set(ElementTree.fromstring(image).itertext())
        assert {panel.xlabel, panel.ylabel, *(layer.label for layer in panel.layers)} <= texts
    ids = re.findall(r' id="(.*?)"', "".join(images))
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:url\(|href=")#(\w+)', "".join(images))) <= set(ids)


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_many_curves_get_bars_that_do_not_overlap(scale):
    axes, x = Figure().add_subplot(xscale=scale), np.array([1.0, 10, 100])
    for rank in range(9):
        curve = to_plain(figures.Curve("error", x, x, x / 2, 2 * x))
        DRAW["curve"](axes, curve, Place(rank, rank, 9))
    bars = np.array([each.get_segments() for each in axes.collections])
    assert (bars[..., 1] == np.column_stack([x / 2, 2 * x])).all()
    assert (np.diff(bars[:, :, 0, 0].T.ravel()) > 0).all()
    np.testing.assert_allclose(bars[4, :, 0, 0], x)


def test_outside_text_stays_text():
    panel = figures.Panel(MARKUP, "y", [figures.Points(f"{MARKUP}$ 0.12345", [1], [1])])
    exhibits = figures.Figure(MARKUP, [panel]), figures.Table("", [MARKUP], [[MARKUP]])
    page = pages.render(record(*exhibits, title=MARKUP, statement=r"$\text{<b>x</b>}$"))
    assert "<b>" not in page
    assert "&lt;b&gt;bold&lt;/b&gt; &amp; $5$ 0.12345" in page


def test_formulas_carry_no_links():
    assert "href" not in typeset(r"$\href{page.html}{x}$")


@pytest.mark.parametrize("claim", all_claims(), ids=lambda claim: claim.id)
def test_all_of_a_claims_tex_is_understood(claim):
    texts = [claim.statement, claim.remark, claim.correction, claim.section.introduction]
    for text in [*texts, *claim.hypotheses]:
        assert not re.search(r"[\\$]", typeset(text))


def test_a_failure_to_draw_leaves_the_last_report(tmp_path):
    pages.publish(record(), tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(KeyError):
        pages.publish(record({"kind": "figure"}), tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_interrupted_write_leaves_the_last_report(tmp_path, monkeypatch):
    pages.publish(record(title="first"), tmp_path)
    write = Path.write_text

    def interrupted(path, text, **options):
        write(path, text[:10], **options)
        if "index" in path.name:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_text", interrupted)
    with pytest.raises(KeyboardInterrupt):
        pages.publish(record(title="second"), tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["index.html", "results.json"]
    assert json.loads((tmp_path / "results.json").read_bytes())["claims"][0]["title"] == "first"
