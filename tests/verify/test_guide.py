"""The guide's example is a working claim."""

import re
from pathlib import Path

from dirtyowl.verify.context import Context
from dirtyowl.verify.result import run_claim

GUIDE = Path(__file__).parents[2] / "docs" / "verifying.md"


def test_the_example_claim_holds_and_catches_its_fault():
    module = {}
    exec(re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)[0], module)
    (claim,), (fault,) = module["CLAIMS"], module["FAULTS"]
    assert run_claim(claim, Context()).verdict == "holds"
    assert run_claim(claim, fault.inject(Context())).verdict == "refuted"
