"""Save each trial as it finishes, so that an interrupted run can resume."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from dirtyowl.verify.context import Context
from dirtyowl.verify.fingerprint import run_digest
from dirtyowl.verify.trials import Trial


class Journal:
    """An executor that hands the context's own executor only the trials it has not yet saved.

    Each claim has a file of JSON lines, in a folder named after `run_digest`. A run with other
    code or settings therefore never opens it.
    """

    def __init__(self, root: Path, context: Context) -> None:
        self.folder = root / run_digest(context)[:32]
        self.executor = context.executor
        self.reused = 0
        self._uses: Counter[str] = Counter()
        self._saved: dict[Path, dict[str, Any]] = {}

    def __call__(self, trials: Sequence[Trial]) -> Iterator[Any]:
        """Yield the results in order, saving each new one first."""
        places = [self._place(trial) for trial in trials]
        known = [key in self._load(file) for file, key in places]
        missing = [trial for trial, found in zip(trials, known, strict=True) if not found]
        fresh = iter(self.executor(missing))
        for (file, key), found in zip(places, known, strict=True):
            self.reused += found
            yield self._saved[file].pop(key) if found else self._save(file, key, next(fresh))
        next(fresh, None)  # lets the executor finish

    def discard(self) -> None:
        """Delete the files of the claims that this run covered, and any folder left empty."""
        for file in self._saved:
            file.unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()
            self.folder.parent.rmdir()

    def _place(self, trial: Trial) -> tuple[Path, str]:
        """The count keeps trials apart that share a stream, as those of a paired design do."""
        self._uses[trial.key] += 1
        claim = trial.key.partition("/")[0]
        return self.folder / f"{claim}.jsonl", f"{trial.key} #{self._uses[trial.key]}"

    def _load(self, file: Path) -> dict[str, Any]:
        if file not in self._saved:
            self._saved[file] = {}
            for line in file.read_bytes().splitlines() if file.exists() else ():
                with suppress(ValueError):  # a crash cut this line short
                    self._saved[file].update(json.loads(line))
        return self._saved[file]

    def _save(self, file: Path, key: str, result: Any) -> Any:
        self.folder.mkdir(parents=True, exist_ok=True)
        with file.open("ab") as stream:
            # The line break comes first, to end any line that a crash left open.
            stream.write(b"\n" + json.dumps({key: result}).encode())
        return result
