"""Keeping Linux's allocator from holding on to the memory of pictures that are gone."""

import ctypes
import sys

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from glibc's malloc.h


def share_one_heap() -> None:
    """With a heap for each thread, what is freed in one never makes room in another."""
    _tune(_M_ARENA_MAX, 1)


def give_back_large_blocks() -> None:
    """As soon as they are freed. For the window only: it slows the network by a third."""
    _tune(_M_MMAP_THRESHOLD, 1_000_000)


def _tune(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(option, value)
