"""Run a solver in a process of its own, which may hang or die without ending the run.

The pickles travel only between the two processes, through pipes.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO, Any, Self, cast

from dirtyowl.verify.checker.adapter import call, load
from dirtyowl.verify.checker.answer import Attempt
from dirtyowl.verify.checker.program import Program

FIRST_CALL = 3  # times the limit, for imports and for the call that may compile
HOPELESS = 3  # hangs, if no call has yet returned


class Lost(Exception):
    """The process gave no reply. The arguments are the kind of failure and its description."""


class Isolated:
    """The solver ``FILE.py:FUNCTION``. Leaving its context ends the process."""

    def __init__(self, spec: str, timeout: float, allow_output: bool = False) -> None:
        self.spec, self.timeout, self.allow_output = spec, timeout, allow_output
        self.process: subprocess.Popen[bytes] | None = None
        self.replies = self.hangs = 0

    def start(self) -> None:
        """Load the solver, or raise ValueError with the reason."""
        try:
            self._start()
        except Lost as lost:
            raise ValueError(f"while {self.spec} was imported, {lost.args[1]}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._stop()

    def __call__(self, program: Program, problem: Any) -> Attempt:
        """Solve one problem, in a new process if the last one was lost."""
        if self.hangs >= HOPELESS and not self.replies:
            return Attempt(failure=f"not run: the first {HOPELESS} cases all hung", kind="hung")
        limit = self.timeout * (1 if self.replies or self.hangs else FIRST_CALL)
        try:
            if self.process is None:
                self._start()
            attempt: Attempt = self._ask((program, problem, self.allow_output), limit)
        except Lost as lost:
            self.hangs += lost.args[0] == "hung"
            return Attempt(failure=lost.args[1], kind=lost.args[0])
        except ValueError as error:
            return Attempt(failure=str(error), kind="died")
        self.replies += 1
        return attempt

    def _start(self) -> None:
        # -P keeps the working directory, where a user's own files may shadow ours, off the path.
        command = [sys.executable, "-P", "-m", __name__]
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=quiet, start_new_session=True
        )
        if complaint := self._ask(self.spec, max(FIRST_CALL * self.timeout, 60)):
            self._stop()
            raise ValueError(complaint)

    def _ask(self, request: Any, limit: float) -> Any:
        process, late = cast("subprocess.Popen[bytes]", self.process), threading.Event()

        def give_up() -> None:
            late.set()
            _kill(process)

        timer = threading.Timer(limit, give_up)
        timer.start()
        try:
            _send(cast(IO[bytes], process.stdin), request)
            return pickle.load(cast(IO[bytes], process.stdout))
        except (EOFError, OSError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)  # its pipe closes just before its status is known
            self._stop()
            if late.is_set():
                raise Lost("hung", f"the solver timed out after {limit:g} s (--timeout)") from None
            raise Lost("died", f"the solver's process died: {_ending(process)}") from None
        except KeyboardInterrupt:  # which a process in its own session does not receive
            self._stop()
            raise
        finally:
            timer.cancel()

    def _stop(self) -> None:
        if self.process is not None:
            _kill(self.process)
            with suppress(OSError), self.process:  # closes the pipes and waits
                self.process = None


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """End the process, and with it any that the solver started."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _ending(process: "subprocess.Popen[bytes]") -> str:
    status = process.returncode
    return f"exit status {status}" if status >= 0 else f"{signal.strsignal(-status)}"


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve() -> None:
    """Answer requests on private copies of the pipes, which the solver cannot print to."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    try:
        solver = load(pickle.load(requests))
    except ValueError as error:
        _send(replies, str(error))
        return
    _send(replies, "")
    while True:
        _send(replies, call(solver, *pickle.load(requests)))


if __name__ == "__main__":
    _serve()
