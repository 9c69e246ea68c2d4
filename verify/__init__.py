"""Claims, experiments and the cross-checker."""

from dirtyowl.verify.checker.answer import Unsupported
from dirtyowl.verify.checker.result import CrosscheckResult
from dirtyowl.verify.checker.run import crosscheck, replay
from dirtyowl.verify.checker.testing import parametrize_with_cases

__all__ = ["CrosscheckResult", "Unsupported", "crosscheck", "parametrize_with_cases", "replay"]
