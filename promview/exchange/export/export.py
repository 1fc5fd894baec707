"""The audited export, the same from the window and from the command line."""

from pathlib import Path

from promview.exchange.export.annotated import write_images
from promview.exchange.export.darwin_core import write_archive
from promview.exchange.export.folder import new_folder
from promview.exchange.export.geojson import write_layers
from promview.exchange.export.manifest import BLANK_DIGEST, write_manifest
from promview.exchange.export.options import (
    USUAL_FORMATS,
    ExportOptions,
    Progress,
    no_progress,
    stage,
)
from promview.exchange.export.outcomes import Exported
from promview.exchange.export.redaction import UNTITLED
from promview.exchange.export.report.contents import Contents
from promview.exchange.export.report.findings import Findings
from promview.exchange.export.report.methods import paragraphs
from promview.exchange.export.report.wording import gaps
from promview.exchange.export.workbook import write_workbook
from promview.exchange.export.writing import write_tables
from promview.survey.learning.catching_up import catch_up
from promview.survey.survey import Survey


def export_survey(
    survey: Survey,
    out: Path,
    options: ExportOptions | None = None,
    progress: Progress = no_progress,
) -> Exported:
    """Write into `out`, a new or empty folder. If it fails or is cancelled, nothing is left.

    The survey must not change meanwhile: give a snapshot of one that is open for review.
    """
    options, notes = options or ExportOptions(), []
    formats = options.formats
    pictures = stage(progress, 0.15, 0.95)
    tables = stage(progress, 0, 0.15 if "images" in formats else 0.95)
    with new_folder(out) as folder:
        catch_up(survey, dots_only=True, progress=progress)
        package = write_tables(survey, folder, options, stage(tables, 0, 0.6))
        findings = Findings(package)
        if options.title.strip() and package.about.title == UNTITLED != options.title.strip():
            notes.append("The title has figures, so it is withheld unless you choose to show it.")
        notes += package.about.overlap_notes
        if "darwin-core" in formats:
            tables(0.65, "Writing the Darwin Core Archive")
            notes += write_archive(package, " ".join(paragraphs(Contents(findings))))
        if "geojson" in formats:
            tables(0.7, "Writing the map layers")
            if not write_layers(package) and formats != USUAL_FORMATS:
                notes.append("The export has no positions, so there is no GeoJSON.")
        if "workbook" in formats:
            write_workbook(package, stage(tables, 0.72, 1))
        if "images" in formats:
            notes += write_images(survey, package, pictures)
        if "report" in formats:
            # Imported here, so that an export without a report does not wait for reportlab.
            from promview.exchange.export.report.document import write_report

            # A photo may show a landmark, or a position that the camera printed on it.
            illustrated = package.about.coordinates == "exact" or "images" in formats
            last = stage(progress, 0.95, 1)
            write_report(survey if illustrated else None, findings, BLANK_DIGEST, last)
        digest = write_manifest(package)
        progress(1, "Finishing")
    return Exported(out, digest, notes + gaps(findings) + package.about.answer_notes)
