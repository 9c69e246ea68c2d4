"""What a claim returns, and how its verdict follows from that alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dirtyowl.verify.checks import Check, Verdict
from dirtyowl.verify.figures import Figure, Table


class Fact(NamedTuple):
    """A condition written out with an instance's numbers, and whether it was found true."""

    text: str
    true: bool


@dataclass(frozen=True)
class Counterexample:
    """An instance small enough to check by hand. It refutes only if its facts say so."""

    instance: str
    hypotheses: Sequence[Fact]
    conclusion: Fact

    @property
    def verdict(self) -> Verdict:
        """Refuted if every hypothesis is met and the conclusion is not; else it shows nothing."""
        refutes = all(fact.true for fact in self.hypotheses) and not self.conclusion.true
        return Verdict.REFUTED if refutes else Verdict.INCONCLUSIVE


@dataclass(frozen=True)
class Evidence:
    """The checks that decide a verdict, and the figures and tables that show them."""

    checks: Sequence[Check] = ()
    figures: Sequence[Figure | Table] = ()
    counterexamples: Sequence[Counterexample] = ()

    @property
    def verdict(self) -> Verdict:
        """The gravest verdict of any part; `observed` if nothing is asserted.

        A failed control, or a counterexample that does not refute, voids the whole experiment.
        """
        examples = {example.verdict for example in self.counterexamples}
        controls = {check.verdict for check in self.checks if check.is_control}
        if Verdict.INCONCLUSIVE in examples or controls - {Verdict.HOLDS}:
            return Verdict.INCONCLUSIVE
        found = examples | {check.verdict for check in self.checks if not check.is_control}
        gravest_first = (Verdict.REFUTED, Verdict.INCONCLUSIVE, Verdict.VACUOUS, Verdict.HOLDS)
        return next((verdict for verdict in gravest_first if verdict in found), Verdict.OBSERVED)


def combine(*parts: Evidence) -> Evidence:
    """The evidence of several experiments on one claim."""
    return Evidence(
        [check for part in parts for check in part.checks],
        [figure for part in parts for figure in part.figures],
        [example for part in parts for example in part.counterexamples],
    )
