"""A user's data is read safely, and reaches claims and their trials."""

import numpy as np
import pytest

from dirtyowl.verify import data
from dirtyowl.verify.context import Context
from dirtyowl.verify.data import load_dataset

X = np.arange(12, dtype=np.uint8).reshape(4, 3)
Y = np.arange(8.0).reshape(4, 2)


@pytest.fixture
def load(tmp_path):
    def save_and_load(**arrays):
        np.savez_compressed(tmp_path / "mine.npz", **arrays)
        return load_dataset(tmp_path / "mine.npz")

    return save_and_load


@pytest.mark.parametrize(("responses", "wanted"), [({"Y": Y}, Y), ({"y": Y[:, 0]}, Y[:, :1])])
def test_arrays_become_read_only_floats_with_a_column_per_task(load, responses, wanted):
    dataset = load(X=X, notes=np.array([{}]), **responses)
    assert (dataset.name, dataset.X.dtype, dataset.X.flags.writeable) == ("mine.npz", float, False)
    assert np.array_equal(dataset.X, X)
    assert np.array_equal(dataset.Y, wanted)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"A": X, "y": Y}, "it holds: A, y"),
        ({"X": X}, "either Y or y"),
        ({"X": X, "Y": Y, "y": Y}, "either Y or y"),
        ({"X": X, "Y": Y[:3]}, "4 rows but the responses have 3"),
        ({"X": X[0], "Y": Y}, "X must be 2-dimensional"),
        ({"X": X[:0], "Y": Y[:0]}, "X is empty"),
        ({"X": X, "Y": Y * np.nan}, "Y .*NaN"),
        ({"X": X.astype(str), "Y": Y}, "X must hold real numbers"),
        ({"X": X * 1j, "Y": Y}, "X must hold real numbers"),
        ({"X": X.astype(object), "Y": Y}, "X must be a plain array.*allow_pickle=False"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(load, arrays, cause):
    with pytest.raises(ValueError, match=cause):
        load(**arrays)


def test_bad_files_are_refused_with_the_cause(load, tmp_path, monkeypatch):
    load(X=X, Y=Y)
    (tmp_path / "cut.npz").write_bytes((tmp_path / "mine.npz").read_bytes()[:100])
    np.save(tmp_path / "one.npy", X)
    monkeypatch.setattr(data, "MOST_BYTES", 50)
    causes = {"cut.npz": "intact", "one.npy": "intact", "no": "cannot read", "mine.npz": "limit"}
    for name, cause in causes.items():
        with pytest.raises(ValueError, match=cause):
            load_dataset(tmp_path / name)


def test_the_digest_follows_the_values_and_not_their_storage(load):
    digest = load(X=X, Y=Y).digest
    assert load(X=np.asfortranarray(X, dtype=float), Y=Y).digest == digest
    assert digest not in (load(X=X + 1, Y=Y).digest, load(X=X, Y=-Y).digest)


def test_trials_see_the_data(load):
    assert Context().map("a", lambda context, _: context.data, [0]) == [None]
    given = Context(data=load(X=X, Y=Y))
    assert given.map("a", lambda context, row: context.data.Y[row], [1]) == [[2, 3]]
