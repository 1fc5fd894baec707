"""Checks an export, and names the first thing in it that does not agree."""

import hashlib
import re
import unicodedata
import zipfile
import zlib
from pathlib import Path

from promview.documents import read_bytes
from promview.errors import PromviewError
from promview.exchange.export import package as names
from promview.exchange.export.darwin_core import check_archive
from promview.exchange.export.decisions import ExportedLog
from promview.exchange.export.geojson import LAYERS, check_layer
from promview.exchange.export.manifest import (
    BLANK_DIGEST,
    Json,
    Manifest,
    digest,
    read_manifest,
    seal,
    stamped,
)
from promview.exchange.export.options import Progress, no_progress, stage
from promview.exchange.export.outcomes import Verdict
from promview.exchange.export.package import LOG, MANIFEST, REPORT, Disagreement, Package, is_litter
from promview.exchange.export.report.findings import Findings
from promview.exchange.export.workbook import check_workbook
from promview.exchange.verify.answers import check_answers
from promview.exchange.verify.recount import recount
from promview.exchange.verify.report import check_methods, check_report
from promview.files import checksum
from promview.photos.finding import find_photos

_SHORTEST_DIGEST = 16
# What reading a file can raise when its parts are not of the kind that promview writes.
_MALFORMED = (
    *(LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RuntimeError),
    *(SyntaxError, EOFError, zipfile.BadZipFile, zlib.error),
)


def verify_export(
    folder: Path,
    printed_digest: str = "",
    photos: Path | None = None,
    progress: Progress = no_progress,
) -> Verdict:
    """`printed_digest` comes from a copy of the report that is trusted. `photos` is the folder of
    the original photos, to be compared with their checksums."""
    if not folder.is_dir():
        raise PromviewError(f"There is no folder {folder}.")
    wanted = re.sub(r"[\s-]", "", printed_digest).lower()
    if wanted and not re.fullmatch(f"[0-9a-f]{{{_SHORTEST_DIGEST},64}}", wanted):
        raise PromviewError(
            f"A digest is made of 0 to 9 and a to f. Give at least its first {_SHORTEST_DIGEST}."
        )
    try:
        return _verify(folder, wanted, photos, progress)
    except Disagreement as error:
        return Verdict(False, str(error))
    except _MALFORMED as error:
        return Verdict(
            False, f"{MANIFEST} or a file it lists is not as promview writes it: {error!r:.200}"
        )
    except OSError as error:
        if error.errno is None:  # openpyxl's word for a zip file that is no workbook
            return Verdict(False, f"{names.WORKBOOK} is not a workbook.")
        raise PromviewError(f"Cannot read the export: {error.strerror}.") from error


def _verify(folder: Path, wanted: str, photos: Path | None, progress: Progress) -> Verdict:
    stored, manifest, package = read_manifest(folder)
    changed = _changed_file(folder, manifest, stage(progress, 0, 0.1))
    try:
        summary, withheld = _check_contents(package, manifest, stage(progress, 0.1, 0.9))
    except (Disagreement, *_MALFORMED) as error:
        if changed is None:
            raise
        # The checksum names the file, and the recount may name the row.
        raise Disagreement(
            f"{changed} {error}" if isinstance(error, Disagreement) else changed
        ) from error
    if changed:
        raise Disagreement(changed)
    found = _check_digest(folder, stored, manifest, wanted)
    notes = []
    if (folder / REPORT).exists():
        check_report(package)
        if not package.about.unstamped_report:
            notes.append("The report's figures agree. In this format, no digest covers its words.")
    if photos:
        notes.append(_check_photos(package, photos, stage(progress, 0.9, 1)))
    if withheld:
        notes.append(
            f"Log entries with a place withheld, which only the digest covers: {withheld:,}."
        )
    if wanted:
        notes.append("The digest is the one that you gave.")
    else:
        notes.append("Compare the digest with the one in the report that you were first given.")
    return Verdict(True, summary, found, notes)


def _changed_file(folder: Path, manifest: Manifest, progress: Progress) -> str | None:
    """Raises if files are missing or added. Says which is the first that was changed, if any."""
    # macOS may store an accent apart from its letter.
    present = {
        _composed(path.relative_to(folder).as_posix()): path
        for path in folder.rglob("*")
        if not (path.is_dir() or is_litter(path.name))
    }
    listed = {_composed(each.path): each for each in manifest.resources}
    for name in (*listed, LOG, *names.TABLES):
        if name not in listed or name not in present or not present[name].is_file():
            raise Disagreement(f"{name} is missing.")
    if added := present.keys() - listed.keys() - {MANIFEST}:
        raise Disagreement(f"{min(added)} is not part of the export. Move it out of the folder.")
    for number, (name, resource) in enumerate(listed.items()):
        progress(number / len(listed), "Comparing checksums")
        path = present[name]
        if path.stat().st_size != resource.bytes or resource.hash != f"sha256:{checksum(path)}":
            return f"{name} does not match its checksum in {MANIFEST}."
    return None


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _check_contents(package: Package, manifest: Manifest, progress: Progress) -> tuple[str, int]:
    about = package.about
    with (package.folder / LOG).open("rb") as file:
        log = ExportedLog(file, about.survey_id)
        if not log.ends_with(about.log_head) or log.length != about.log_entries:
            raise Disagreement(f"{LOG} does not end as {MANIFEST} says: entries were cut or added.")
        photos, dots = recount(package, log, stage(progress, 0, 0.5))
        if about.format > 1:
            check_answers(package, log, stage(progress, 0.5, 0.6))
    listed = {each.path for each in manifest.resources}
    progress(0.6, "Comparing the other formats with the tables")
    for layer in sorted(listed & LAYERS.keys()):
        check_layer(package, layer)
    if names.DARWIN_CORE in listed:
        check_methods(Findings(package), names.DARWIN_CORE, check_archive(package))
    if names.WORKBOOK in listed:
        check_workbook(package, stage(progress, 0.65, 1))
    summary = (
        f"Every count follows from the model's dots and the decisions (photos: {photos:,}; "
        f"dots: {dots:,}; log entries: {log.length:,}), and no file has changed."
    )
    return summary, log.withheld


def _check_digest(folder: Path, stored: Json, manifest: Manifest, wanted: str) -> str:
    found, unstamped = digest(stored), manifest.promview.unstamped_report
    if found != manifest.digest:
        raise Disagreement(
            f"{MANIFEST} does not match its digest: a setting or a file's checksum was changed."
        )
    report = read_bytes(folder / REPORT) if (folder / REPORT).exists() else None
    if report is not None and found.encode() not in report:
        raise Disagreement(f"The digest of these files is not the one in {REPORT}.")
    blank = report and stamped(report, found, BLANK_DIGEST)
    covered = manifest.promview.format == 1 or (
        unstamped == (blank and hashlib.sha256(blank).hexdigest())
        and report == (blank and stamped(blank, BLANK_DIGEST, found))
    )
    if not covered or seal(stored) != manifest.seal:
        raise Disagreement(f"{REPORT} was changed, added or removed after the export.")
    if not found.startswith(wanted):
        raise Disagreement(f"This export's digest is {found}, not the one that you gave.")
    return found


def _check_photos(package: Package, folder: Path, progress: Progress) -> str:
    """By content, so that photos may have been renamed or moved since."""
    paths, known, unreadable = find_photos(folder), set(), {}
    for number, path in enumerate(paths):
        progress(number / len(paths), "Comparing the photos")
        try:
            known.add(checksum(folder / path))
        except OSError as error:
            cause = "it is a broken link" if (folder / path).is_symlink() else error.strerror
            unreadable[path] = f"Cannot read {folder / path}: {cause}."
    counted = [photo for photo in package.rows(names.PHOTOS) if photo["count"] is not None]
    gone = sum(photo.get("file") == "missing" for photo in counted)
    counted = [photo for photo in counted if photo.get("file") != "missing"]
    for photo in counted:
        if photo["sha256"] in known:
            continue
        if unreadable and photo["image"] not in set(paths) - unreadable.keys():
            trouble = unreadable.get(photo["image"]) or min(unreadable.values())
            raise PromviewError(
                f"{trouble} The export is intact, but {photo['image']} could not be compared."
            )
        raise Disagreement(f"{photo['image']} is not in {folder.name} as it was counted.")
    agreed = f"The photos are those that were counted ({len(counted):,})."
    agreed += f" The export says that others were missing ({gone:,})." * bool(gone)
    return " ".join([agreed, *list(unreadable.values())[:5]])
