"""Exporting and verifying in a child process."""

from functools import partial
from pathlib import Path

from promview.exchange.export.options import ExportOptions, Progress
from promview.exchange.export.outcomes import Exported, Verdict
from promview.processes import run_in_child
from promview.survey.files.relinking import as_it_stands

NICENESS = 5


def export_in_child(file: Path, out: Path, options: ExportOptions, progress: Progress) -> Exported:
    """Export a snapshot of a survey file. If `progress` raises, nothing is left in `out`."""
    work = partial(_export, file, out, options)
    return run_in_child("The export", work, progress, niceness=NICENESS)


def verify_in_child(folder: Path, digest: str, photos: Path | None, progress: Progress) -> Verdict:
    work = partial(_verify, folder, digest, photos)
    return run_in_child("Verifying", work, progress, niceness=NICENESS)


# These two import their work in the child, as the window's process has no use for it.
def _export(file: Path, out: Path, options: ExportOptions, progress: Progress) -> Exported:
    from promview.exchange.export.export import export_survey

    with as_it_stands(file, progress, learnt=False) as survey:
        return export_survey(survey, out, options, progress)


def _verify(folder: Path, digest: str, photos: Path | None, progress: Progress) -> Verdict:
    from promview.exchange.verify.verify import verify_export

    return verify_export(folder, digest, photos, progress)
