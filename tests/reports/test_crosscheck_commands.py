"""`dirtyowl crosscheck`, `replay`, `export` and `grade`, end to end."""

import json
import shlex
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from dirtyowl import fast
from dirtyowl.reports.cli import build_app
from dirtyowl.verify.checker.files import load_case

ADAPTER = """
import os, signal, time
import numpy as np
from dirtyowl.verify import Unsupported

print("imported")

def shrink(problem):
    return np.sign(problem.v) * np.maximum(np.abs(problem.v) - problem.weights[0], 0)

def hostile(problem):
    if problem.v[0] == 9:
        os.kill(os.getpid(), signal.SIGKILL)
    if problem.v[0] == 1:
        raise ValueError("<script>alert(1)</script> $x^$ \\ud800")
    if problem.v[0] == 5:
        time.sleep(600)
    return shrink(problem)

def nothing(problem):
    raise Unsupported
"""


def run(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


def only(*names):
    return [word for name in names for word in ("--only", name)]


@pytest.fixture
def adapter(tmp_path):
    path = tmp_path / "my <b>solver.py"
    path.write_text(ADAPTER)
    return path


def test_a_hostile_solver_fails_case_by_case_and_its_text_stays_text(adapter, tmp_path):
    cases = only("orthogonal", "unsorted", "tie-and-zero", "lasso-weights")
    options = ["--program", "owl-prox", "--timeout", 2, "--out", tmp_path, *cases]
    outcome = run("crosscheck", f"{adapter}:hostile", *options)
    assert outcome.exit_code == 1
    for line in ("process died: Killed", "raised ValueError", "timed out after 2 s", "1 pass, 3"):
        assert line in outcome.stdout
    results = json.loads((tmp_path / "results.json").read_bytes())
    assert (results["format"], results["passed"]) == (1, False)
    assert results["cases"][-1]["fast_seconds"] > 0
    page = (tmp_path / "index.html").read_text("utf-8")
    assert "<script" not in page
    assert "<b>" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt; $x^$" in page
    assert page.count("<svg") == 2


def test_the_printed_command_replays_the_shrunk_failure(adapter, tmp_path):
    options = ["--program", "owl-prox", "--only", "wide", "--out", tmp_path]
    outcome = run("crosscheck", f"{adapter}:shrink", *options)
    assert outcome.exit_code == 1
    assert "lasso's, with the first weight" in outcome.stdout
    assert "wide fails with 2 columns" in outcome.stdout
    command = json.loads((tmp_path / "results.json").read_bytes())["replay"]["command"]
    assert f"Replay: {command}" in outcome.stdout
    again = run(*shlex.split(command)[1:])
    assert (again.exit_code, "FAIL owl-prox[wide]" in again.stdout) == (1, True)


@pytest.mark.parametrize(
    ("function", "options", "status", "message"),
    [
        ("shrink", ["--only", "lasso-weights"], 0, "PASSED"),
        ("nothing", [], 2, "NOTHING CHECKED"),
        ("absent", [], 2, "defines no function 'absent'"),
        ("shrink", ["--tier", "0.5"], 2, "tier must be"),
        ("shrink", ["--only", "absent"], 2, "no case matches"),
    ],
)
def test_exit_status(adapter, function, options, status, message):
    outcome = run("crosscheck", f"{adapter}:{function}", "--program", "owl-prox", *options)
    assert (outcome.exit_code, message in outcome.output) == (status, True)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    cases = only("one-column", "orthogonal")
    assert run("export", folder, "--program", "owl-squared", *cases).exit_code == 0
    return folder


def graded(exported, folder, content):
    (folder / "orthogonal.json").write_bytes(content)
    return run("grade", exported, folder, "--only", "orthogonal")


@pytest.mark.parametrize(
    "content",
    [
        b'{"format": 1, "coef": [6, -3, 1]}',
        b'\xef\xbb\xbf{"format": 1,\r\n "coef": [6.0, -3E0, 1]}\r\n',
        '{"format": 1, "coef": [6, -3, 1]}'.encode("utf-16"),
        b'{"format": [1], "coef": [[6], [-3], [1]], "dual": {}, "seconds": [0.1]}',
        b'{"format": 1.0, "coef": [[6, -3, 1]], "dual": [], "error": "", "unsupported": false}',
        b'{"coef": [6, -3, 1], "dual": [[3], [-2], [1]], "unsupported": [false]}',
        b"[6, -3, 1]",
    ],
)
def test_answers_as_other_languages_write_them(exported, tmp_path, content):
    assert graded(exported, tmp_path, content).exit_code == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not valid JSON"),
        (b'{"coef": [6, -3, 1,]}', "line 1 column"),
        (b"\x80\x04\x95", "not valid JSON"),
        pytest.param(b"[" * 10**5, "not valid JSON", id="deep"),
        pytest.param(b" " * 2**21, "too large", id="oversized"),
        (b'{"format": 2, "coef": [6, -3, 1]}', "format is 2"),
        (b'{"coef": [6, null, 1]}', "coef holds null"),
        (b'{"coef": [6, "NA", 1]}', "coef holds 'NA'"),
        (b'{"coef": [6, -3, true]}', "coef holds True"),
        (b'{"coef": [6, NaN, 1]}', "coef contains NaN"),
        (b'{"coef": [6, -3]}', "must have shape (3,)"),
        (b'{"beta": [6, -3, 1]}', "no coef"),
        (b'{"error": ["singular"]}', "reports: singular"),
    ],
)
def test_a_bad_answer_file_is_named(exported, tmp_path, content, message):
    outcome = graded(exported, tmp_path, content)
    assert outcome.exit_code == 1
    assert any(message in line for line in outcome.stdout.splitlines() if "orthogonal.json" in line)


def test_a_bare_number_passes_a_missing_file_fails_and_declining_is_no_pass(exported, tmp_path):
    (coef,) = fast.solve(load_case(exported / "one-column.json")[1].problem).coef
    (tmp_path / "one-column.json").write_text(json.dumps({"format": 1, "coef": coef}))
    outcome = run("grade", exported, tmp_path, "--out", tmp_path / "page")
    assert f"{tmp_path / 'orthogonal.json'}: the file is missing" in outcome.stdout
    assert "1 pass, 1 fail" in outcome.stdout
    assert (tmp_path / "page" / "index.html").read_text("utf-8").count("<svg") == 1
    assert graded(exported, tmp_path, b'{"unsupported": ["no"]}').exit_code == 2


def test_cases_that_were_edited_are_refused(exported, tmp_path):
    cases = shutil.copytree(exported, tmp_path / "cases")
    record = json.loads((cases / "orthogonal.json").read_bytes())
    record["problem"]["y"][0] += 1e-6
    (cases / "orthogonal.json").write_text(json.dumps(record))
    outcome = run("grade", cases, tmp_path)
    assert (outcome.exit_code, "orthogonal.json: it is not" in outcome.output) == (2, True)
    assert "manifest.json: the file is missing" in run("grade", tmp_path, tmp_path).output
    assert "not a case file" in run("replay", cases / "manifest.json", "a.py:solve").output


@pytest.mark.parametrize("program", ["dirty-multitask", "dirty-multitask-graphical"])
def test_matrices_infinities_splits_and_duals_make_the_round_trip(program, tmp_path):
    cases, answers = tmp_path / "cases", tmp_path
    chosen = only("*-infinite", "one-*", "un*-linf" if program == "dirty-multitask" else "wide-l2")
    run("export", cases, "--program", program, "--extra", "all", *chosen)
    for name in json.loads((cases / "manifest.json").read_bytes())["cases"]:
        solution = fast.solve(load_case(cases / f"{name}.json")[1].problem)
        answer = {key: getattr(solution, key) for key in ("coef", "sparse", "group", "dual")}
        (answers / f"{name}.json").write_text(json.dumps(answer, default=np.ndarray.tolist))
    outcome = run("grade", cases, answers, "--tier", 1e-9)
    assert outcome.exit_code == 0, outcome.output
