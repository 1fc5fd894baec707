"""A Darwin Core Archive for GBIF: each photo is a sampling event, each class an occurrence."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import zip_longest
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from defusedxml.ElementTree import fromstring

from promview.documents import MEGABYTE
from promview.errors import PromviewError
from promview.exchange.export.about import Class
from promview.exchange.export.options import LICENCES
from promview.exchange.export.package import (
    COUNTS,
    DARWIN_CORE,
    PHOTOS,
    Disagreement,
    Package,
    Row,
    date_of,
    in_total,
    short_lines,
)
from promview.exchange.tables.csv_files import guarded_text

_TERMS = "http://rs.tdwg.org/dwc/terms/"
_EML = "https://eml.ecoinformatics.org/eml-2.2.0"
_EVENT = (
    *("eventID", "eventDate", "samplingProtocol", "sampleSizeValue", "sampleSizeUnit"),
    *("fieldNumber", "locality", "locationID", "decimalLatitude", "decimalLongitude"),
    *("geodeticDatum", "coordinateUncertaintyInMeters", "dataGeneralizations"),
    "informationWithheld",
)
_OCCURRENCE = (
    *("eventID", "occurrenceID", "basisOfRecord", "eventDate", "scientificName", "taxonRank"),
    *("vernacularName", "occurrenceStatus", "organismQuantity", "organismQuantityType"),
    *("lifeStage", "sex", "identificationVerificationStatus", "identificationRemarks"),
    "occurrenceRemarks",
)
_LIFE_STAGES = {
    **dict.fromkeys(("adult", "bull", "cow"), "adult"),
    **dict.fromkeys(("juvenile", "pup", "calf", "chick", "cub"), "juvenile"),
}
_SEXES = {"male": "male", "bull": "male", "female": "female", "cow": "female"}
_RANKS = {
    r"[A-Z][a-z]+(aceae|idae)": "family",
    r"[A-Z][a-z]+(oideae|inae)": "subfamily",
    r"[A-Z][a-z]+eae": "tribe",
    r"[A-Z][a-z]+ spp?\.?": "genus",
    r"[A-Z][a-z]+ [a-z-]{3,}( [(A-Z].*)?": "species",
}
_CONTROLS = re.compile("[\x00-\x1f\x7f\x85\u2028\u2029\ufffe\uffff]+")


def write_archive(package: Package, methods: str) -> list[str]:
    """Write the archive, and return a sentence on each thing that had to be left out of it."""
    unnamed = [each.name for each in package.about.classes if not each.scientific_name]
    if len(unnamed) == len(package.about.classes):
        raise PromviewError(
            "A Darwin Core Archive needs scientific names, and no class has one. "
            "Give a class its scientific name, or export without the archive."
        )
    counted = [date_of(photo) for photo in package.rows(PHOTOS) if photo["count"] is not None]
    if not any(counted):
        raise PromviewError(
            "A Darwin Core Archive needs dates, and no counted photo has one. Type the date as "
            "the visit in the survey's details (2026-06-21), or export without the archive."
        )
    with zipfile.ZipFile(package.folder / DARWIN_CORE, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, lines in _members(package, methods).items():
            with io.TextIOWrapper(archive.open(name, "w"), "utf-8", newline="") as member:
                member.writelines(lines)
    left_out = {
        f"the classes without a scientific name ({', '.join(unnamed)})": unnamed,
        f"photos without a date ({counted.count(None):,})": None in counted,
    }
    return [f"The Darwin Core Archive leaves out {what}." for what, so in left_out.items() if so]


def check_archive(package: Package) -> str:
    """Returns its methods paragraph, whose wording is that of the version that wrote it."""
    with zipfile.ZipFile(package.folder / DARWIN_CORE) as archive:
        with archive.open("eml.xml") as file:
            methods = fromstring(file.read(MEGABYTE)).findtext("dataset/abstract/para", "")
        members = _members(package, methods)
        if sorted(archive.namelist()) != sorted(members):
            raise Disagreement(f"{DARWIN_CORE} has other files than were exported.")
        for name, expected in members.items():
            with io.TextIOWrapper(archive.open(name), "utf-8", newline="") as member:
                lines = zip_longest(short_lines(member, name, MEGABYTE), expected)
                for number, (found, wanted) in enumerate(lines, 1):
                    if found != wanted:
                        raise Disagreement(
                            f"{DARWIN_CORE}: {name}, line {number}, does not agree with the tables."
                        )
    return str(methods)


def _members(package: Package, methods: str) -> dict[str, Iterator[str]]:
    return {
        "eml.xml": iter(_xml(_metadata(package, methods)).splitlines(keepends=True)),
        "meta.xml": iter(_xml(_layout()).splitlines(keepends=True)),
        "event.txt": _lines(_EVENT, _events(package)),
        "occurrence.txt": _lines(_OCCURRENCE, _occurrences(package)),
    }


def _lines(terms: tuple[str, ...], rows: Iterator[Row]) -> Iterator[str]:
    yield "\t".join(terms) + "\n"
    for row in rows:
        yield "\t".join(_cell(row.get(term)) for term in terms) + "\n"


def _cell(value: object) -> str:
    if isinstance(value, str):
        text = guarded_text(_CONTROLS.sub(" ", value))
        # A spreadsheet takes a leading quote as the start of a quoted cell.
        return f"'{text}" if text.startswith('"') else text
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)


def _event_id(package: Package, photo: Row) -> str:
    return f"promview:{package.about.survey_id}:{photo['photo_id']}"


def _events(package: Package) -> Iterator[Row]:
    coordinates, metres = package.about.coordinates, package.about.blurred_within_m
    for photo in package.rows(PHOTOS):
        if photo["count"] is None or not date_of(photo):
            continue
        event = {
            "eventID": _event_id(package, photo),
            "eventDate": date_of(photo),
            "samplingProtocol": "count of objects in a photograph",
            "sampleSizeValue": in_total(photo, "area_m2") or 1,
            "sampleSizeUnit": "square metre" if in_total(photo, "area_m2") else "photograph",
            "fieldNumber": photo["image"],
        }
        if coordinates == "exact":
            place = ":".join(filter(None, (photo["site"], photo["plot"])))
            event |= {"locality": photo["site"], "locationID": place}
        else:
            # A published site name would undo the blur, and so would a folder named after it.
            event |= {"fieldNumber": None, "informationWithheld": "exact position and locality"}
        if photo["latitude"] is not None:
            event |= {
                "decimalLatitude": photo["latitude"],
                "decimalLongitude": photo["longitude"],
                "geodeticDatum": "EPSG:4326",
                "coordinateUncertaintyInMeters": metres,
                "dataGeneralizations": metres and f"position blurred to a {coordinates} grid",
            }
        yield event


def _occurrences(package: Package) -> Iterator[Row]:
    taxa = {each.name: _taxon(each, package.about.classes) for each in package.about.classes}
    ids = {each.name: each.id.encode().hex() for each in package.about.classes}
    units = {run.id: run.unit for run in package.about.runs}
    for photo, (counts,) in package.by_photo(COUNTS):
        for row in counts:
            taxon = taxa[row["class"]]
            # Format 1 wrote a zero even where neither the model nor a person looked for the class.
            looked = package.about.format > 1 or (
                row["count"] or row["raw_count"] is not None or row["status"] == "fully reviewed"
            )
            if row["count"] is None or not (looked and date_of(photo) and taxon["scientificName"]):
                continue
            if in_total(row, "count") != row["count"]:  # so that events may be added up
                row |= {"count": in_total(row, "count"), "count_low": None, "count_high": None}
            interval = f"95% interval {row['count_low']} to {row['count_high']}"
            yield taxon | {
                "eventID": _event_id(package, photo),
                "occurrenceID": f"{_event_id(package, photo)}:{ids[row['class']]}",
                "basisOfRecord": "MachineObservation" if row["model"] else "HumanObservation",
                "eventDate": date_of(photo),
                "occurrenceStatus": "present" if row["count"] else "absent",
                "organismQuantity": row["count"],
                "organismQuantityType": units.get(photo["run"]) or "counted objects",
                "identificationVerificationStatus": row["status"],
                "identificationRemarks": row["model"] and f"proposed by the model {row['model']}",
                "occurrenceRemarks": row["interval_basis"] and interval,
            }


def _taxon(counted: Class, classes: list[Class]) -> Row:
    name = counted.scientific_name
    # "cow" is a sex where a species is split into classes, and only a name where it is not.
    is_split = sum(each.scientific_name == name for each in classes) > 1
    words = re.findall(r"\w+", counted.name.casefold()) if is_split else []
    return {
        "scientificName": name,
        "taxonRank": next(
            (rank for form, rank in _RANKS.items() if re.fullmatch(form, name)), None
        ),
        "vernacularName": counted.name,
        "lifeStage": next(filter(None, map(_LIFE_STAGES.get, words)), None),
        "sex": next(filter(None, map(_SEXES.get, words)), None),
    }


def _layout() -> Element:
    archive = Element("archive", xmlns="http://rs.tdwg.org/dwc/text/", metadata="eml.xml")
    for part, key, kind, terms in (
        ("core", "id", "Event", _EVENT),
        ("extension", "coreid", "Occurrence", _OCCURRENCE),
    ):
        table = SubElement(
            archive,
            part,
            encoding="UTF-8",
            fieldsTerminatedBy=r"\t",
            linesTerminatedBy=r"\n",
            fieldsEnclosedBy="",
            ignoreHeaderLines="1",
            rowType=_TERMS + kind,
        )
        _add(table, "files/location", f"{kind.lower()}.txt")
        SubElement(table, key, index="0")
        for index, term in enumerate(terms):
            SubElement(table, "field", index=str(index), term=_TERMS + term)
    return archive


def _metadata(package: Package, methods: str) -> Element:
    """The elements stand in the order that GBIF's metadata profile demands."""
    about = package.about
    root = Element(
        "eml:eml",
        {
            "xmlns:eml": _EML,
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:schemaLocation": f"{_EML} https://rs.gbif.org/schema/eml-gbif-profile/1.3/eml.xsd",
            "packageId": f"promview:{about.survey_id}:{about.log_head[:16]}",
            "system": "http://gbif.org",
            "scope": "system",
            "xml:lang": "eng",
        },
    )
    dataset = SubElement(root, "dataset")
    name = about.exported_by or "Surveyor"
    party = "individualName/surName" if about.exported_by else "positionName"
    _add(dataset, "title", about.title)
    _add(dataset, f"creator/{party}", name)
    _add(dataset, f"metadataProvider/{party}", name)
    _add(dataset, "pubDate", about.exported_at[:10])
    _add(dataset, "language", "eng")
    _add(dataset, "abstract/para", methods)
    if about.licence:
        title, address = LICENCES[about.licence]
        rights = _add(dataset, "intellectualRights/para", "This work is licensed under a ")
        _add(SubElement(rights, "ulink", url=address), "citetitle", title)
    _add(dataset, f"contact/{party}", name)
    _add(dataset, "methods/methodStep/description/para", methods)
    return root


def _add(parent: Element, path: str, text: str) -> Element:
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = _CONTROLS.sub(" ", text)
    return parent


def _xml(root: Element) -> str:
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'
