"""A statement from a paper, and the function that gathers evidence about it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from dirtyowl.verify.checks import Verdict
from dirtyowl.verify.context import Context
from dirtyowl.verify.evidence import Evidence
from dirtyowl.verify.sections import Section


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One checkable statement. Its texts may hold TeX between ``$`` or ``$$`` signs.

    Attributes
    ----------
    id : str
        The stable name used by pytest, ``--only`` and the report.
    section, order : Section, int
        Where the report places it.
    title, source : str
        A one-line summary, and the theorem or equation it comes from.
    statement, hypotheses : str, tuple of str
        What is asserted, and the conditions under which it is.
    evidence : callable
        Takes a `Context` and returns the `Evidence`, from which the verdict follows.
    expected : Verdict
        The verdict with which the suite passes. The evidence never sees it.
    remark : str
        What slipped, what survives, or which reading was taken.
    correction : str
        For a statement that is false as printed, the one that replaces it.
    conjecture : bool
        Whether the statement (for a refutation, its correction) is tested but not proved.
    catches : tuple of str
        The ids of faults that must change the verdict.
    intervals : int
        The most `within` checks that it makes: its share of the suite's false-alarm rate.
    uses_data : bool
        Whether it reads ``context.data``, which the report sends to no other claim's workers.
    """

    id: str
    section: Section
    order: int
    title: str
    source: str
    statement: str
    hypotheses: tuple[str, ...]
    evidence: Callable[[Context], Evidence]
    expected: Verdict = Verdict.HOLDS
    remark: str = ""
    correction: str = ""
    conjecture: bool = False
    catches: tuple[str, ...] = ()
    intervals: int = 0
    uses_data: bool = False

    def as_printed(
        self,
        *,
        statement: str,
        evidence: Callable[[Context], Evidence],
        remark: str,
        catches: tuple[str, ...],
        hypotheses: tuple[str, ...] | None = None,
        intervals: int = 0,
    ) -> "Claim":
        """The twin of a corrected claim: the paper's own wording, expected to be refuted."""
        return replace(
            self,
            id=f"{self.id}.printed",
            title=f"{self.title}, as printed",
            statement=statement,
            hypotheses=self.hypotheses if hypotheses is None else hypotheses,
            evidence=evidence,
            expected=Verdict.REFUTED,
            remark=remark,
            correction=self.statement,
            catches=catches,
            intervals=intervals,
        )
