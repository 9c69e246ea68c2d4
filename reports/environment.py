"""The versions and hardware that a page's numbers came from."""

import platform
from datetime import UTC, datetime
from importlib.metadata import version

from joblib import cpu_count

from dirtyowl.verify.fingerprint import LIBRARIES, code_digest


def describe_environment() -> dict[str, str]:
    """Names and values, in the order in which a page lists them."""
    return {
        "date": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "system": platform.platform(),
        "hardware": f"{platform.machine()}, {cpu_count()} cores",
        "Python": platform.python_version(),
        **{package: version(package) for package in ("dirtyowl", *LIBRARIES)},
        "code fingerprint": code_digest()[:12],
    }
