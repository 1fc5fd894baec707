"""What the commands share: progress bars, warnings, and reading the common options."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from promview.errors import PromviewError
from promview.geometry import Area
from promview.models.cards.card import Card
from promview.models.cards.suitability import fitting_model, misfit
from promview.models.counters.counter import Choice

_FAILURES_SHOWN = 20


def warn(message: str) -> None:
    print(f"promview: {message}", file=sys.stderr)


@contextmanager
def photo_bar(doing: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function that takes the photos done and their total."""
    with tqdm(desc=doing, unit=" photos", delay=0.5) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


@contextmanager
def share_bar() -> Iterator[Callable[[float, str], None]]:
    """Yields a function that takes the share done and the step in hand."""
    shape = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(total=1000, bar_format=shape, delay=0.5, miniters=0) as bar:

        def show(share: float, step: str) -> None:
            bar.set_description(step, refresh=False)
            if round(share * 1000) < bar.n:  # the next job has begun
                bar.reset()
            bar.update(round(share * 1000) - bar.n)

        yield show


def choice(options: Namespace) -> Choice:
    return Choice(options.model or Choice().model, options.densities, options.object_size)


def fitting_choice(options: Namespace, paths: Sequence[Path]) -> Choice:
    """For a command that was given no model."""
    name = fitting_model(paths, options.object_size)
    if name is None:
        raise PromviewError(
            "No model here fits these photos, so nothing was counted. Mark a few of the objects "
            "in a labels file and give it as --examples FILE, or open the folder in the window. "
            "To count with a model all the same, name it with --model."
        )
    warn(f"Counting with the {name} model, which fits these photos best.")
    return Choice(name, object_size=options.object_size)


def frame(options: Namespace) -> Area | None:
    return Area.rectangle(*options.frame) if options.frame else None


def warn_of_misfit(card: Card, paths: Sequence[Path], object_size: float | None) -> None:
    if found := misfit(card, paths, object_size):
        warn(found.message + (f" Try --model {found.better}" if found.better else ""))


def report_failures(reasons: dict[str, str]) -> int:
    """Name the photos that could not be counted, and return the exit status."""
    for name, reason in list(reasons.items())[:_FAILURES_SHOWN]:
        warn(reason if reason.startswith(name) else f"{name}: {reason}")
    if reasons:
        warn(f"Photos that could not be counted: {len(reasons):,}.")
    return 1 if reasons else 0
