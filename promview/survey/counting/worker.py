"""A child process that counts, or learns. It can start early, to load while the surveyor works."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from promview import heap
from promview.errors import PromviewError
from promview.processes import Cancelled, Send, end_with_parent, give_way, run_in_child

Work = Callable[[Send], object]  # must pickle
Errand = Callable[[], object]  # so must this
_ERRAND_POLL_SECONDS = 0.02
_KEPT = "The photos counted so far are saved."


class _Ask(Enum):
    FOR_WORK = auto()
    IF_MORE = auto()
    FOR_ERRAND = auto()
    TO_DROP_ERRAND = auto()


class _ErrandDone(NamedTuple):
    result: object


def more_is_waiting(send: Send) -> bool:
    """For work in the child that only fills the time."""
    return bool(send(_Ask.IF_MORE))


def take_errands(send: Send) -> None:
    """For work in the child: from now on, do errands beside it."""

    def run() -> None:
        give_way(5)
        with suppress(Cancelled):
            while True:
                if not (errand := send(_Ask.FOR_ERRAND)):
                    time.sleep(_ERRAND_POLL_SECONDS)
                    continue
                try:
                    send(_ErrandDone(errand()))
                except Exception:  # whoever asked tries it elsewhere, and reports what is wrong
                    send(_Ask.TO_DROP_ERRAND)
                heap.give_back_freed()

    threading.Thread(target=run, daemon=True).start()


class Worker:
    """Does each piece of work in turn. What that sends, or the failure, arrives in `messages`."""

    def __init__(self, name: str = "Counting", niceness: int = 0, kept: str = _KEPT) -> None:
        """The arguments are those of `run_in_child`."""
        self._run = partial(run_in_child, name, niceness=niceness, kept=kept)
        self.messages: queue.Queue[object] = queue.Queue(maxsize=16)
        self._work: queue.Queue[Work | None] = queue.Queue()
        self._errands: deque[tuple[Errand, Future[Any]]] = deque()
        self._stop, self._ended = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._relay, daemon=True)
        self._thread.start()

    def do(self, work: Work) -> None:
        self._work.put(work)

    def errand(self, errand: Errand) -> Future[Any]:
        """Borrow the child's torch and backbone, which would take 400 MB in another process.

        The future is cancelled if the errand fails, or the child ends first.
        """
        future: Future[Any] = Future()
        self._errands.append((errand, future))
        if self._ended.is_set():
            future.cancel()
        return future

    def stop(self) -> None:
        self._stop.set()
        self._work.put(None)
        self._thread.join()

    def _relay(self) -> None:
        with suppress(Cancelled):
            try:
                self._run(_serve, self._receive, kill=self._stop)
            except PromviewError as error:
                self._receive(error)
        self._ended.set()
        for _, future in self._errands.copy():
            future.cancel()

    def _receive(self, message: object) -> object:
        match message:
            case _Ask.FOR_WORK:
                return self._work.get()
            case _Ask.IF_MORE:
                return not self._work.empty()
            case _Ask.FOR_ERRAND:
                return self._errands[0][0] if self._errands else None
            case _Ask.TO_DROP_ERRAND:
                self._errands.popleft()[1].cancel()
            case _ErrandDone(result):
                self._errands.popleft()[1].set_result(result)
            case _:
                while self.messages.full():
                    if self._stop.wait(0.02):
                        raise Cancelled
                self.messages.put(message)
        return None


def _serve(send: Send) -> None:
    heap.share_one_heap()  # before any library starts a thread
    end_with_parent()
    while work := send(_Ask.FOR_WORK):
        work(send)
