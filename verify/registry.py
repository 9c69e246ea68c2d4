"""Find every claim and fault: modules under claims/ and faults/ list them as CLAIMS and FAULTS."""

import pkgutil
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from importlib import import_module
from types import ModuleType
from typing import Any

from dirtyowl.verify.claim import Claim
from dirtyowl.verify.fault import Fault

PACKAGES = ("dirtyowl.verify.claims", "dirtyowl.verify.faults")


def modules_of(package: str) -> Iterator[ModuleType]:
    """Import each module of a package, in order of name."""
    for module in pkgutil.iter_modules(import_module(package).__path__, f"{package}."):
        yield import_module(module.name)


def all_claims() -> list[Claim]:
    """Every claim, in the order of the report."""
    return sorted(_collect("CLAIMS"), key=lambda claim: (claim.section, claim.order, claim.id))


def all_faults() -> list[Fault]:
    """Every deliberately broken solver, operator and statement."""
    return _collect("FAULTS")


def select_claims(patterns: Sequence[str]) -> list[Claim]:
    """The claims whose id matches any of the globs. A glob that matches none is an error."""
    claims = all_claims()
    for pattern in patterns:
        if not any(fnmatchcase(claim.id, pattern) for claim in claims):
            ids = ", ".join(claim.id for claim in claims)
            raise ValueError(
                f"no claim matches {pattern!r}; * is a wildcard, and the ids are {ids}"
            )
    return [claim for claim in claims if any(fnmatchcase(claim.id, glob) for glob in patterns)]


def is_declared(claim: Claim, fault: Fault) -> bool:
    """Whether either of the two says that the claim catches the fault."""
    return fault.id in claim.catches or claim.id in fault.caught_by


def declared_pairs() -> list[tuple[Claim, Fault]]:
    """Each claim with each fault that it is declared to catch, by either of the two."""
    claims = {claim.id: claim for claim in all_claims()}
    faults = {fault.id: fault for fault in all_faults()}
    pairs = {(claim.id, name) for claim in claims.values() for name in claim.catches}
    pairs |= {(name, fault.id) for fault in faults.values() for name in fault.caught_by}
    return [(claims[claim], faults[fault]) for claim, fault in sorted(pairs)]


def _collect(name: str) -> list[Any]:
    modules = [module for package in PACKAGES for module in modules_of(package)]
    found = [item for module in modules for item in getattr(module, name, ())]
    repeated = [key for key, count in Counter(item.id for item in found).items() if count > 1]
    if repeated:
        raise ValueError(f"{name} repeat the ids {repeated}")
    return found
