"""`promview count`"""

import os
from argparse import Namespace
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from promview.commands import examples, frames, terminal
from promview.errors import PromviewError
from promview.exchange.outputs import check_replaceable, output
from promview.exchange.tables.counts import write_counts
from promview.geometry import Area
from promview.models.cards.catalogue import open_counter, read_card
from promview.models.counters.counter import Choice
from promview.photos.finding import find_unsupported
from promview.photos.header import read_header
from promview.survey.counting import scales
from promview.survey.counting.jobs import count_survey
from promview.survey.counting.runs import begin_run
from promview.survey.details import overlaps
from promview.survey.details.placing import place_survey
from promview.survey.details.quadrats import NO_FRAME, SIDE_UNSEEN
from promview.survey.estimates.copies import OWN_REASONS
from promview.survey.estimates.sums import Sums
from promview.survey.files import opening, relinking
from promview.survey.files.folder_changes import Changes, compare, search
from promview.survey.files.lock import is_writable
from promview.survey.learning import switch
from promview.survey.learning.catching_up import catch_up
from promview.survey.review import decide
from promview.survey.review.state import frame_fits, on_photo
from promview.survey.store.photo_table import Only
from promview.survey.survey import Survey
from promview.wording import counted


def run(options: Namespace) -> int:
    folder: Path = options.folder
    file = options.survey and opening.survey_file(options.survey)
    if not folder.is_dir():
        raise PromviewError(f"There is no folder at {folder}.")
    frames.check(options)
    _check_destination(options.out, file, options.replace)
    with examples.as_model(options, keep=bool(file)) as chosen:
        return _count(chosen, folder, file)


def _count(options: Namespace, folder: Path, file: Path | None) -> int:
    exists, frame = file and file.exists(), terminal.frame(options)
    with ExitStack() as opened:
        # All that can be refused is tried on a copy, so that a refusal changes nothing.
        survey = opened.enter_context(
            opening.snapshot(file) if file and exists else opening.temporary_survey(folder)
        )
        if exists:
            relinking.apply(survey, _changes(survey, folder))
        paths = [survey.folder / photo.path for photo in survey.photos.where(Only.PRESENT)]
        size = _size_for(frame, paths) if frame else None
        choice, latest = _choice(options, survey, paths), survey.run()
        counter = open_counter(choice)
        anew: Choice | None = choice
        if latest and latest.card.is_same_model(counter.card):
            anew = None if latest.choice.object_size == choice.object_size else choice
        if file:
            begin_run(survey, anew, counter.card)
            opened.close()
            survey = opened.enter_context(
                opening.open_survey(file) if exists else opening.create_survey(folder, file)
            )
            if exists and (news := relinking.apply(survey, _changes(survey, folder))):
                terminal.warn(relinking.describe_news(news))

        if frame and frame != decide.common_frame(survey):
            decide.set_frame(survey, None, frame, size)
        frames.apply(survey, options)
        if not options.examples:
            terminal.warn_of_misfit(counter.card, paths, choice.object_size)
        if skipped := find_unsupported(folder):
            terminal.warn(f"Passed over {len(skipped):,} unreadable files, such as {skipped[0]}.")
        with terminal.photo_bar("Counting") as progress:
            count_survey(survey, anew, progress, counter, described=bool(file))
        if words := scales.told(survey, survey.setting("run"))[0]:
            terminal.warn(words)
        if file and anew and options.examples:
            examples.mark(survey, options.examples)
        if file:
            if not (options.no_learning or switch.is_on(survey)):
                terminal.warn("Learning was off in this survey, and is now on. See --no-learning.")
            switch.set_learning(survey, not options.no_learning)
            with terminal.share_bar() as show:
                catch_up(survey, dots_only=True, progress=show)
        with terminal.photo_bar("Placing") as progress:
            place_survey(survey, progress)
        below = _below(survey, folder) or ""
        with output(options.out, "counts", options.replace) as scratch:
            write_counts(survey, scratch, below)
        if not exists:
            _tell_of_reviews(survey)
        return _report(survey, below, options.out)


def _below(survey: Survey, folder: Path) -> str | None:
    """How the paths of this folder's photos begin, if it is the survey's folder or inside it."""
    root, folder = survey.folder.resolve(), folder.resolve()
    parts = folder.relative_to(root).parts if folder.is_relative_to(root) else None
    return None if parts is None else "".join(f"{part}/" for part in parts)


def _changes(survey: Survey, folder: Path) -> Changes:
    """A survey keeps its folder while its photos are there. Otherwise it looks in `folder`."""
    photos, root = list(survey.photos), survey.folder.resolve()
    if _below(survey, folder) is not None:
        return compare(photos, survey.folder)
    if (root == survey.home or root.is_relative_to(folder.resolve())) and any(
        (root / photo.path).exists() for photo in photos
    ):
        raise PromviewError(
            f"{survey.path.name} is the survey of {root}. Count that folder, or give {folder} a "
            "survey of its own."
        )
    return search(photos, folder)


def _choice(options: Namespace, survey: Survey, paths: list[Path]) -> Choice:
    latest = survey.run()
    if options.model or options.densities:
        choice = terminal.choice(options)
        if latest is None or read_card(choice).name != latest.card.name:
            return choice
    elif latest is None:
        return terminal.fitting_choice(options, paths)
    else:
        choice = latest.choice
    return replace(choice, object_size=options.object_size or latest.choice.object_size)


def _size_for(frame: Area, paths: list[Path]) -> tuple[int, int] | None:
    """None if the frame fits some photo. One that overhangs all is for their commonest size."""
    sizes: Counter[tuple[int, int]] = Counter()
    for path in paths:
        with suppress(PromviewError):
            sizes[size := read_header(path).size] += 1
            if frame_fits(frame, size):
                return None
    touched = [size for size, _ in sizes.most_common() if on_photo(frame, size)]
    if sizes and not touched:
        width, height = max(sizes)
        raise PromviewError(
            f"The frame lies outside every photo (the largest is {width} × {height})."
        )
    return next(iter(touched), None)


def _tell_of_reviews(survey: Survey) -> None:
    paths = [path for (path,) in survey.photos.columns("path")]
    for other in opening.surveys_nearby(survey.folder, paths):
        if other.id != survey.id and (reviewed := other.photos.count(Only.REVIEWED)):
            terminal.warn(
                f"These counts are the model’s alone. The survey {other.path} has "
                f"{counted(reviewed, 'reviewed photo')}: for its counts, give --survey with it."
            )


def _report(survey: Survey, below: str, out: Path) -> int:
    sums, lines = Sums(survey), []
    for visit, photos in sums.by_visit(below).items():
        have, parts = sum(photo.has_count for photo in photos), []
        for each in survey.classes:
            total = sums.of(photos, each.id)
            some = f" (in {counted(len(total.photos), 'photo')})" * (len(total.photos) < have)
            parts.append(
                f"{each.name} {'not counted' if total.count is None else f'{total.count:,}{some}'}"
            )
        lines.append(f"{visit}: " * bool(visit) + ", ".join(parts))
    photos = [photo for photo in survey.photos if photo.path.startswith(below)]
    have = sum(photo.has_count for photo in photos)
    print(f"Counted {have:,} of {len(photos):,} photos: {'; '.join(lines)}. Wrote {out}")
    if shared := sum(bool(survey.store.footprints.share(photo.id)) for photo in photos):
        print(
            f"{counted(shared, 'photo')} overlap, and these totals take shared ground once. "
            "To add photos up, use count_in_total."
        )
    for note in overlaps.notes(survey):
        terminal.warn(note)
    if copies := [photo for photo in photos if (photo.excluded or "").startswith(OWN_REASONS)]:
        terminal.warn(
            f"Duplicates, which count once: {len(copies):,}, such as {copies[0].path}. "
            f"{copies[0].excluded}."
        )
    missing = {photo.id for photo in survey.photos.where(Only.MISSING)}
    reasons = {
        photo.path: photo.error or survey.why_no_count(photo)
        for photo in photos
        if photo.excluded is None and photo.id not in missing
    }
    reasons |= {p.path: p.excluded for p in photos if p.excluded in (NO_FRAME, SIDE_UNSEEN)}
    return terminal.report_failures({path: why for path, why in reasons.items() if why})


def _check_destination(out: Path, survey: Path | None, replace: bool) -> None:
    """Refuse now what would fail, or do harm, only after all the counting."""
    if out.is_dir():
        raise PromviewError(f"{out} is a folder. Name a file, such as {out / 'counts.csv'}.")
    if survey and os.path.realpath(survey) == os.path.realpath(out):
        raise PromviewError("--out and --survey must be different files.")
    if out.is_file() and out.stat().st_size and out.suffix.lower() != ".csv":
        raise PromviewError(f"{out} exists and is not a .csv file, so it will not be replaced.")
    check_replaceable(out, "counts", replace)
    home = next(parent for parent in out.absolute().parents if parent.exists())
    if not (home.is_dir() and is_writable(home)):
        raise PromviewError(f"Cannot write {out}: {home} is not a folder that can be written to.")
