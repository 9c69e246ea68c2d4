"""Saved trials are reused by the same run, and by no other."""

from dataclasses import replace

import numpy as np
import pytest

from dirtyowl.verify import fingerprint
from dirtyowl.verify.context import Context
from dirtyowl.verify.data import Dataset
from dirtyowl.verify.journal import Journal
from dirtyowl.verify.solvers import FAST

BASE = Context(data=Dataset("mine", np.ones((2, 2)), np.ones((2, 1))), path=("claim",))


@pytest.fixture
def run(tmp_path):
    """Returns the results of five trials, and the items that had to be computed."""

    def attempt(context=BASE, stop_at=None):
        computed = []

        def trial(context, item):
            if item == stop_at:
                raise KeyboardInterrupt
            computed.append(item)
            return {"draws": context.rng.random(2), "odd": [np.inf, None, "é\n"]}

        saving = replace(context, executor=Journal(tmp_path / "saved", context))
        return saving.map("name", trial, range(5)), computed

    return attempt


def test_an_interrupted_run_resumes_where_it_stopped(run, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(stop_at=3)
    resumed, computed = run()
    assert computed == [3, 4]
    assert run() == (resumed, [])
    next(tmp_path.rglob("*.jsonl")).unlink()
    assert run() == (resumed, [0, 1, 2, 3, 4])


def test_a_line_cut_short_by_a_crash_costs_that_trial_alone(run, tmp_path):
    results, _ = run()
    (file,) = tmp_path.rglob("*.jsonl")
    file.write_bytes(file.read_bytes()[:-1])
    assert run() == (results, [4])
    assert run() == (results, [])


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"level": "full"},
        {"solvers": (FAST,)},
        {"data": None},
        {"data": replace(BASE.data, Y=np.zeros((2, 1)))},
        {"path": ("other",)},
    ],
)
def test_other_settings_reuse_nothing(run, change):
    run()
    assert len(run(replace(BASE, **change))[1]) == 5


@pytest.mark.parametrize("name", ["source_digest", "version"])
def test_other_code_or_libraries_reuse_nothing(run, monkeypatch, name):
    run()
    monkeypatch.setattr(fingerprint, "code_digest", fingerprint.code_digest.__wrapped__)
    monkeypatch.setattr(fingerprint, name, lambda _: "other")
    assert len(run()[1]) == 5


def test_the_source_digest_follows_the_text_and_not_the_place(tmp_path):
    def digest(folder, text):
        (tmp_path / folder / "deep").mkdir(parents=True)
        (tmp_path / folder / "deep" / "code.py").write_text(text)
        return fingerprint.source_digest([tmp_path / folder])

    assert digest("a", "x = 1") == digest("b", "x = 1") != digest("c", "x = 2")


def test_a_faulty_run_cannot_be_saved(tmp_path):
    with pytest.raises(ValueError, match="replaced parts"):
        Journal(tmp_path, Context(swaps={"part": 1}))


def test_trials_that_share_a_stream_keep_their_own_results(tmp_path):
    for reused in (0, 2):
        journal = Journal(tmp_path, BASE)
        context = replace(BASE, executor=journal)
        assert [context.map("same", lambda _, item: item, [item]) for item in "ab"] == [
            ["a"],
            ["b"],
        ]
        assert journal.reused == reused


def test_a_finished_run_discards_the_trials_of_its_own_claims_alone(run, tmp_path):
    run()
    journal = Journal(tmp_path / "saved", BASE)
    replace(BASE, path=("other",), executor=journal).map("name", lambda *_: 0, [0])
    journal.discard()
    assert [file.name for file in tmp_path.rglob("*.jsonl")] == ["claim.jsonl"]
