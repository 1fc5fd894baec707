"""The one way to run work in a child process.

Counting and training run there so that the window never imports torch; exporting and verifying,
because a long stretch of plain Python on a thread would make the window's keys wait.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from promview.error_log import log_error, log_path
from promview.errors import PromviewError

Result = TypeVar("Result")
Send = Callable[..., Any]
_POLL_SECONDS = 0.02
_THIS_PROCESS, _BELOW_NORMAL = ctypes.c_void_p(-1), 0x4000  # as Windows calls them


class Cancelled(BaseException):
    """Unwinds work that nobody wants any more. No `except Exception` on the way stops it."""


@dataclass(frozen=True)
class _Failure:
    message: str  # for the surveyor
    details: str  # for the log


@dataclass(frozen=True)
class _Finished:
    result: Any


def run_in_child(
    name: str,
    work: Callable[[Send], Result],
    receive: Callable[..., object],
    *,
    niceness: int,
    kill: threading.Event | None = None,
    kept: str = "",
) -> Result:
    """Call `work(send)` in a new process, and wait for its result. `work` must pickle.

    Each `send(...)` there calls `receive(...)` here, and returns its result. If that raises, or
    this process is killed, `send` raises Cancelled, so the child can clear up after itself.
    Work with nothing to clear up is given `kill`, which ends it at once and raises Cancelled here.

    Any failure in the child is logged, and raised here as a PromviewError that names the cause.
    `name` is its subject, such as "Counting", and `kept` says what a sudden death leaves safe.
    `niceness` lets the reviewer's keys come first.
    """
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    arguments = name, work, theirs, niceness
    child = context.Process(target=_serve, args=arguments, daemon=kill is not None)
    with theirs:
        child.start()
    try:
        while not (kill and kill.is_set()):
            try:
                # On Windows, a child that dies as it starts leaves its end of the pipe open.
                was_alive = child.is_alive()
                if ours.poll(_POLL_SECONDS):
                    message = ours.recv()
                elif was_alive:
                    continue
                else:
                    raise EOFError
            except (EOFError, OSError):
                child.join()
                message = _death(name, child.exitcode or 0, kept)
            if isinstance(message, _Finished):
                result: Result = message.result
                return result
            if isinstance(message, _Failure):
                log_error(f"{name} stopped", message.details)
                raise PromviewError(message.message)
            answer = receive(*message)
            with suppress(OSError):  # a death is noticed at the next turn
                ours.send(answer)
        raise Cancelled
    finally:
        if kill:
            child.kill()
        ours.close()
        child.join()


def give_way(niceness: int) -> None:
    """From now on, let other work have the processor first."""
    if sys.platform != "win32":
        os.nice(niceness)
    elif niceness:
        ctypes.windll.kernel32.SetPriorityClass(_THIS_PROCESS, _BELOW_NORMAL)


def parent_is_gone() -> bool:
    parent = multiprocessing.parent_process()
    return parent is not None and not parent.is_alive()


def end_with_parent() -> None:
    """For a child whose messages can be minutes apart: a killed window leaves nothing running."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _serve(name: str, work: Callable[[Send], object], pipe: Any, niceness: int) -> None:
    turn = threading.Lock()  # any of the child's threads may send

    def send(*message: object) -> Any:
        try:
            with turn:
                pipe.send(message)
                return pipe.recv()
        except (EOFError, OSError):
            raise Cancelled from None

    give_way(niceness)
    with suppress(Cancelled, OSError):
        try:
            ending: object = _Finished(work(send))
            with turn:
                pipe.send(ending)
        except Exception as error:
            ending = _Failure(_explain(name, error), traceback.format_exc())
            with turn:
                pipe.send(ending)


def _explain(name: str, error: Exception) -> str:
    if isinstance(error, PromviewError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"{name} stopped for lack of memory."
    cause = f"{type(error).__name__}: {error}".splitlines()[0][:300]
    return f"{name} stopped on an error ({cause}). The details are in {log_path()}"


def _death(name: str, code: int, kept: str) -> _Failure:
    """A child that ended without a word. A system that is short of memory sends SIGKILL."""
    cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    killed = sys.platform != "win32" and code == -signal.SIGKILL
    guess = ", perhaps for lack of memory" if killed else ""
    return _Failure(
        f"{name} stopped unexpectedly ({cause}){guess}. {kept}".strip(), f"Exit code {code}"
    )
