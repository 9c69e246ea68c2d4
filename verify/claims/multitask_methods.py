"""The nine methods that Yang and Lozano compare, as limits of one cross-validated estimator."""

import math
from typing import Any, NamedTuple

from dirtyowl import fast
from dirtyowl.verify.context import Context
from dirtyowl.verify.fault import Fault


class Method(NamedTuple):
    """A penalty, on entries, on rows or on both."""

    penalty: str
    structure: str
    a: float = 2.0

    @property
    def name(self) -> str:
        """As in "group SCAD"; a = 2 goes without saying."""
        penalty = "lasso" if self.penalty == "l1" else self.penalty.upper()
        return f"{self.structure} {penalty}{'' if self.a == 2 else ', a = ∞'}".strip()


PENALTIES = ("l1", "scad", "mcp")
CLEAN = [Method(penalty, structure) for structure in ("", "group") for penalty in PENALTIES]
DIRTY_2 = [Method(penalty, "dirty") for penalty in PENALTIES]
DIRTY_INF = [Method(penalty, "dirty", math.inf) for penalty in PENALTIES]
NINE = CLEAN + DIRTY_2


def _estimator(**options: Any) -> Any:
    return fast.MultiTaskDirtyRegressorCV(**options)


def tuned(context: Context, method: Method, ratios: int, **options: Any) -> Any:
    """The method under 5-fold CV, over this many `ratios` of the two penalties if it is dirty."""
    searched = {"": [math.inf], "group": [0.0], "dirty": ratios}[method.structure]
    build = context.part("multitask_cv", _estimator)
    return build(penalty=method.penalty, a=method.a, ratios=searched, cv=5, **options)


def _always_convex(**options: Any) -> Any:
    return _estimator(**options | {"penalty": "l1"})


FAULTS = [
    Fault(
        "cv-drops-penalty",
        "Cross-validates the convex model whichever penalty is asked for",
        swaps={"multitask_cv": _always_convex},
    ),
]
