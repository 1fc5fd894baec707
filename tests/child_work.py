"""Work for the tests of child processes."""

import os
import signal
import threading

from promview.survey.counting.worker import take_errands


def count_to_three(send):
    for number in 1, 2, 3:
        send(number, "of 3")
    return "done"


def fail(error, send):
    raise error


def die(number, send):
    signal.raise_signal(number)


def write_scratch(path, send):
    path.touch()
    try:
        send()
    except BaseException:
        path.unlink()
        raise


class DiesOnArrival:
    def __reduce__(self):
        return os._exit, (3,)


def hang(send):
    send()
    threading.Event().wait()


def take_errands_for_ever(send):
    take_errands(send)
    threading.Event().wait()


def send_result(call, send):
    send(call())
