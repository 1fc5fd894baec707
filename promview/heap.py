"""Tuning Linux's allocator and Python's collector for pictures, and for very many dots."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from glibc's malloc.h


def share_one_heap() -> None:
    """With a heap for each thread, what is freed in one never makes room in another."""
    _tune(_M_ARENA_MAX, 1)


def give_back_large_blocks() -> None:
    """As soon as they are freed. For the window only: it slows the network by a third."""
    _tune(_M_MMAP_THRESHOLD, 1_000_000)


def give_back_freed() -> None:
    """After work of ever new sizes, which leaves holes that nothing fills."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """For reading a long log, whose dots the collector would go over again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _tune(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(option, value)
