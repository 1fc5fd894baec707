"""datapackage.json: the Frictionless manifest that lists, explains and seals an export's files."""

import json
from pathlib import Path
from typing import Any, Literal

import msgspec

from promview.documents import read_json
from promview.errors import PromviewError
from promview.exchange.export import package as names
from promview.exchange.export.about import FORMAT_VERSION, About
from promview.exchange.export.options import LICENCES, grouped
from promview.exchange.export.package import MANIFEST, REPORT, Columns, Disagreement, Package
from promview.exchange.tables.csv_files import guarded_text, plain_text
from promview.files import checksum
from promview.survey.store.log import digest_of

Json = dict[str, Any]  # a manifest as it is hashed

# The report cannot print a digest of itself. It is written with this in the digest's place, and
# that is what the digest covers.
BLANK_DIGEST = digest_of("blank")


DESCRIPTIONS = {
    names.COUNTS: "One row for each photo and class.",
    names.WIDE: "One row for each photo, with a column for each class.",
    names.TOTALS: "Each class's total with its 95% interval, for the survey and for each group.",
    names.ANSWERS: "Totals, densities, site totals, ratios and changes, with 95% intervals.",
    names.CHANGES: "The mean change per plot between visits, with its 95% interval.",
    names.MEASURES: "What each group, ratio, share and value in answers.csv is made of.",
    names.PHOTOS: "Each photo's details and checksum.",
    names.DOTS: "Every dot that is counted.",
    names.MODEL_DOTS: "Every dot that the model proposed, before any review.",
    names.FROZEN_DOTS: "The same, as the frozen model proposed them before any learning.",
    names.OWN_GROUND: "The ground that each photo of a flight adds to totals, in its own pixels.",
    names.BOUNDARIES: "What each boundary that was drawn on the map holds.",
    names.DECISIONS: "Every decision, in order, undone ones too.",
    names.LOG: "The same decisions in full, as they are hash-chained.",
    names.REPORT: "The report, which prints the digest.",
    names.WORKBOOK: "The tables, but for the dots, as a workbook.",
    names.PHOTO_MAP: "A point for each photo, with its counts.",
    names.DOT_MAP: "A point for each dot on a GeoTIFF or a flight, with shared ground once.",
    names.DARWIN_CORE: "Sampling events and occurrences for GBIF.",
}
_MEDIA_TYPES = {
    "csv": "text/csv",
    "jsonl": "application/x-ndjson",
    "pdf": "application/pdf",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "geojson": "application/geo+json",
    "zip": "application/zip",
    "jpg": "image/jpeg",
}


class _Field(msgspec.Struct):
    name: str
    type: Literal["string", "integer", "number"]
    description: str


class _Schema(msgspec.Struct):
    fields: list[_Field]


class Resource(msgspec.Struct):
    path: str
    bytes: int | None = None
    hash: str | None = None
    schema: _Schema | None = None


class Manifest(msgspec.Struct):
    promview: About
    resources: list[Resource]
    digest: str
    seal: str


class _Version(msgspec.Struct):
    format: int
    version: str = ""


class _AnyFormat(msgspec.Struct):
    promview: _Version


def write_manifest(package: Package) -> str:
    """Describe the files in the package's folder, and stamp the report. Returns the digest."""
    report = package.folder / REPORT
    package.about.unstamped_report = checksum(report) if report.exists() else None
    manifest = _describe(package)
    manifest["digest"] = found = digest(manifest)
    if report.exists():
        report.write_bytes(stamped(report.read_bytes(), BLANK_DIGEST, found))
        manifest["resources"].append(_resource(package, REPORT, 0))
    text = json.dumps(manifest | {"seal": seal(manifest)}, ensure_ascii=False, indent=1)
    (package.folder / MANIFEST).write_text(text + "\n", encoding="utf-8")
    return found


def stamped(report: bytes, old: str, new: str) -> bytes:
    """The report with one digest in place of another. Nothing in it moves."""
    for spelt in (str, grouped):
        report = report.replace(spelt(old).encode(), spelt(new).encode())
    return report


def _describe(package: Package) -> Json:
    about, folder = package.about, package.folder
    files = [name for name in DESCRIPTIONS if name != REPORT and (folder / name).exists()]
    pictures = (path for path in (folder / names.ANNOTATED).rglob("*") if path.is_file())
    files += sorted(path.relative_to(folder).as_posix() for path in pictures)
    manifest: Json = {
        "profile": "data-package",
        "name": f"promview-{about.survey_id}",
        "title": about.title,
        "created": about.exported_at,
        "promview": msgspec.to_builtins(about),
        "resources": [_resource(package, name, number) for number, name in enumerate(files)],
    }
    if about.exported_by:
        manifest["contributors"] = [{"title": about.exported_by, "role": "author"}]
    if licence := about.licence:
        title, address = LICENCES[licence]
        manifest["licenses"] = [{"name": licence, "title": title, "path": address}]
    return manifest


def _resource(package: Package, name: str, number: int) -> dict[str, Any]:
    path, suffix = package.folder / name, name.rpartition(".")[2]
    label = name.removesuffix(".csv") if name in DESCRIPTIONS else f"picture-{number}"
    resource: dict[str, Any] = {
        "name": label,
        "path": name,
        "description": DESCRIPTIONS.get(name, "A photo with its dots."),
        "format": suffix,
        "mediatype": _MEDIA_TYPES[suffix],
        "bytes": path.stat().st_size,
        "hash": f"sha256:{checksum(path)}",
    }
    if name not in package.tables:
        return resource | {"type": "file"}
    fields = [
        {"name": guarded_text(column), "type": kind, "description": meaning}
        for column, (kind, meaning) in package.tables[name].items()
    ]
    return resource | {
        "profile": "tabular-data-resource",
        "encoding": "utf-8",
        "dialect": {"delimiter": ",", "quoteChar": '"', "doubleQuote": True},
        "schema": {"fields": fields},
    }


def digest(manifest: Json) -> str:
    """Depends on every setting and every file; on the report through `unstamped_report`."""
    resources = [each for each in manifest["resources"] if each["path"] != REPORT]
    return digest_of(manifest | {"resources": resources, "digest": None, "seal": None})


def seal(manifest: Json) -> str:
    """Depends on the report as it was stamped."""
    return digest_of(manifest | {"seal": None})


def read_manifest(folder: Path) -> tuple[Json, Manifest, Package]:
    if not (folder / MANIFEST).is_file():
        raise Disagreement(f"There is no {MANIFEST} here, so this is not a whole promview export.")
    try:
        stored = read_json(folder / MANIFEST)
        made_by = msgspec.convert(stored, _AnyFormat).promview
        manifest = msgspec.convert(stored, Manifest) if made_by.format <= FORMAT_VERSION else None
    except PromviewError as error:
        raise Disagreement(str(error)) from error
    except msgspec.ValidationError as error:
        raise Disagreement(f"{MANIFEST} is not as promview writes it: {error}.") from error
    if manifest is None:
        raise PromviewError(
            f"This export is from a newer promview ({made_by.version}). Update to check it."
        )
    tables: dict[str, Columns] = {
        each.path: {plain_text(f.name): (f.type, f.description) for f in each.schema.fields}
        for each in manifest.resources
        if each.schema
    }
    return stored, manifest, Package(folder, manifest.promview, tables)
