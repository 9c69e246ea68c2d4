"""Reduce results to what JSON can hold."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np


def to_plain(value: Any, *, strict: bool = False) -> Any:
    """Dataclasses and named tuples become dictionaries, arrays become lists.

    With `strict`, NaN and infinity, which standard JSON lacks, become None.
    """
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    elif is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(key): to_plain(item, strict=strict) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [to_plain(item, strict=strict) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) or not strict else None
    if isinstance(value, str):
        return str(value)
    if value is None or isinstance(value, int):
        return value
    raise TypeError(f"a {type(value).__name__} cannot be saved as JSON")
