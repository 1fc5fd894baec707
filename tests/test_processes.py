"""Real child processes. Their work is in `child_work`, where a new process can import it."""

import multiprocessing
import sys
import threading
from functools import partial
from importlib import import_module
from pathlib import Path

import pytest

from promview.error_log import log_path
from promview.errors import PromviewError
from promview.processes import Cancelled, run_in_child

run = partial(run_in_child, "The work", niceness=0)


@pytest.fixture
def work(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    yield import_module("child_work")
    assert not multiprocessing.active_children()


def test_messages_come_in_order_and_then_the_result(work):
    heard = []
    assert run(work.count_to_three, lambda *message: heard.append(message)) == "done"
    assert heard == [(1, "of 3"), (2, "of 3"), (3, "of 3")]
    assert not log_path().exists()


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (KeyError("reach"), r"^The work stopped on an error \(KeyError: 'reach'\).*errors.log$"),
        (OSError("no such drive"), "OSError: no such drive"),
        (MemoryError(), "^The work stopped for lack of memory.$"),
        (PromviewError("Choose another."), "^Choose another.$"),
    ],
)
def test_a_failure_names_its_cause_and_logs_the_childs_traceback(work, error, words):
    with pytest.raises(PromviewError, match=words):
        run(partial(work.fail, error), print)
    assert "in fail\n    raise error" in log_path().read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="it has no signals")
@pytest.mark.parametrize(("number", "blames_memory"), [(9, True), (15, False)])
def test_only_a_kill_by_the_system_is_put_down_to_memory(work, number, blames_memory):
    with pytest.raises(PromviewError, match="stopped unexpectedly") as raised:
        run(partial(work.die, number), print)
    assert ("lack of memory" in str(raised.value)) == blames_memory
    assert f"Exit code -{number}" in log_path().read_text(encoding="utf-8")


def test_a_child_that_dies_as_it_starts_is_noticed(work):
    with pytest.raises(PromviewError, match=r"stopped unexpectedly \(exit code 3\)"):
        run(work.DiesOnArrival(), print)


def test_cancelled_work_clears_up_before_the_call_returns(work, tmp_path):
    def cancel():
        assert (tmp_path / "scratch").exists()
        raise Cancelled

    with pytest.raises(Cancelled):
        run(partial(work.write_scratch, tmp_path / "scratch"), cancel)
    assert not (tmp_path / "scratch").exists()


def test_killed_work_ends_without_another_message(work):
    kill = threading.Event()
    with pytest.raises(Cancelled):
        run(work.hang, kill.set, kill=kill)
