"""Labelled photos from a folder or a file, in any of the formats that promview knows."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from promview.documents import folded, guesses, one_line, read_text
from promview.errors import PromviewError
from promview.exchange.labels.dotdotgoose import with_subfolders
from promview.exchange.labels.geojson_format import maps_in
from promview.exchange.labels.imagej_results import read_results
from promview.exchange.labels.json_formats import GEOJSON, read_json_labels
from promview.exchange.labels.marks import Empty, LabelFile, Marks, class_key, is_class
from promview.exchange.labels.placing import Notes, place
from promview.exchange.labels.table_format import TABLE, read_table_labels
from promview.exchange.labels.xml_formats import read_xml_labels
from promview.exchange.labels.yolo_format import read_yolo_labels
from promview.exchange.photo_names import PhotoIndex, in_different_folders
from promview.exchange.tables.spreadsheet import TABLE_SUFFIXES, NoSuchTableError
from promview.photos.finding import find_photos
from promview.photos.labels import LabelledPhoto
from promview.photos.own_pictures import is_export

_JSON_SUFFIXES = (".pnt", ".json", ".geojson")
_TEXT_SUFFIXES = (".txt", ".xls")  # ImageJ saves its tables of text under either
LABEL_SUFFIXES = (*TABLE_SUFFIXES, *_JSON_SUFFIXES, ".xml", *_TEXT_SUFFIXES)
FORMATS = (
    "tables of points or boxes (CSV or Excel), DotDotGoose, ImageJ’s Cell Counter and Results, "
    "GeoJSON from QGIS, CVAT, Label Studio, labelme, COCO, Pascal VOC and YOLO"
)


class NoLabelsError(PromviewError):
    """A folder holds no label file of any format."""


@dataclass(frozen=True)
class Labels:
    format: str
    photos: list[LabelledPhoto]
    unnamed: frozenset[str]  # photos that are empty only because no label names them
    unopened: frozenset[str]  # those of them that teach nothing, as nobody may have looked
    classes: tuple[str, ...]  # in the file's own order, where it has one
    colours: dict[str, str]
    notes: list[str]  # what was left out or adjusted, for the surveyor to read
    looked_for: dict[str, list[str]]  # by photo, where the labels say that; else it is `classes`
    in_doubt: list[str]  # photos whose labels were turned, though they would fit unturned too


def read_labels(source: Path, leave_out: Collection[str] = ()) -> list[LabelledPhoto]:
    """The labelled photos in a folder, or those beside a label file. Notes go to the log."""
    folder = source if source.is_dir() else source.parent
    if not source.is_dir() and folded(folder.absolute().name) in ("annotations", "labels"):
        folder = folder if find_photos(folder) else folder.absolute().parent
    labels = load_labels([source], folder, find_photos(folder))
    for note in labels.notes:
        logging.getLogger(__name__).warning(note)
    if labels.unopened:
        logging.getLogger(__name__).warning(
            "Photos left out, because they are listed without any label: %d.", len(labels.unopened)
        )
    return without_classes([p for p in labels.photos if p.name not in labels.unopened], leave_out)


def without_classes(photos: list[LabelledPhoto], names: Collection[str]) -> list[LabelledPhoto]:
    """The photos as if these classes' objects were part of the ground."""
    known = sorted({name for photo in photos for name in photo.classes})
    for name in names:
        if class_key(name) not in map(class_key, known):
            raise PromviewError(
                f"The labels have no class “{name}”. They have: {', '.join(known)}."
            )
    unwanted = {class_key(name) for name in names}
    return [_without(photo, unwanted) for photo in photos] if unwanted else photos


def load_labels(
    sources: Sequence[Path], folder: Path, names: Iterable[str], turn: bool | None = None
) -> Labels:
    """Read label files, or folders of them, for the photos `names` in `folder`.

    `turn` says whether labels that fit a rotated photo either way are in its stored pixels.
    """
    index = PhotoIndex(folder, names)
    if not index.names:
        raise PromviewError(f"There are no photos in {folder} for the labels to belong to.")
    read = (file for source in sources for file in _read_source(source, index))
    with guesses() as guessed:
        files = list({file.path.absolute(): file for file in read}.values())
    notes = Notes()
    named = _find_photos(files, index, notes)
    bare = {
        name: {marks.empty for marks in parts}
        for name, parts in named.items()
        if not any(marks.classes or marks.empty is Empty.LOOKED_AT for marks in parts)
    }
    unnamed = (_presumed_empty(files, index) - named.keys()) | bare.keys()
    unopened = frozenset(name for name, meanings in bare.items() if Empty.UNKNOWN in meanings)
    missing = notes.photos(Notes.MISSING)
    if not named and missing:
        raise PromviewError(
            f"None of the labelled photos is in {folder}. The first is named {missing[0]}."
        )
    if missing and unnamed and files[0].format == TABLE:
        raise PromviewError(
            f"{files[0].path.name} names {missing[0]}, which is not among the photos, and has no "
            f"row for {min(unnamed)}, which would count as having no objects. Correct the name, or "
            f"remove the rows of photos that are not here ({len(missing):,} in all)."
        )
    for name in index.names:
        if name not in named and name not in unnamed:
            notes.add(Notes.UNLABELLED, name)

    spelling = _spellings(files)
    photos = []
    for name in index.names:
        if name in named or name in unnamed:
            photo = place(folder, name, named.get(name, []), notes, turn)
            if photo is not None:
                photos.append(
                    replace(photo, classes=tuple(map(spelling.__getitem__, photo.classes)))
                )
    notes.check(sum(len(photo.classes) for photo in photos))
    if not photos:
        raise PromviewError(" ".join(["No labelled photo can be used.", *notes.sentences()]))
    classes = tuple(name for name in dict.fromkeys(spelling.values()) if is_class(name))
    colours = {
        spelling[name]: colour
        for file in files
        for name, colour in file.colours.items()
        if name in spelling
    }
    sentences = notes.sentences() + [note for file in files for note in file.notes] + guessed[:1]
    if unchecked := sum(file.unchecked for file in files):
        first = next(file.path.name for file in files if file.unchecked)
        sentences.append(
            f"{first}{' and others hold' if len(files) > 1 else ' holds'} dots that a model placed "
            f"and nobody checked, which are now taken as true: {unchecked:,}."
        )
    unnamed &= {photo.name for photo in photos}
    looked_for = {name: own for name, parts in named.items() if (own := parts[0].looked_for)}
    found = files[0].format, photos, frozenset(unnamed), unopened, classes, colours, sentences
    return Labels(*found, looked_for, notes.in_doubt)


def _read_source(source: Path, index: PhotoIndex) -> list[LabelFile]:
    if source.is_dir():
        found = next(filter(None, _formats_in(source, index)), None)
        if not found:
            raise NoLabelsError(f"There are no labels in {source}. promview reads {FORMATS}.")
        return [file for file in found if file.format == found[0].format]
    if not source.exists():
        raise PromviewError(f"There is no file or folder {source}.")
    suffix = source.suffix.lower()
    if suffix in (*TABLE_SUFFIXES, *_TEXT_SUFFIXES):
        if suffix == ".txt" and _is_yolo(source, index):
            return read_yolo_labels([source])
        return [_read_table(source, index)]
    file = read_xml_labels(source) if suffix == ".xml" else None
    file = read_json_labels(source, index) if suffix in _JSON_SUFFIXES else file
    if file is None:
        raise PromviewError(f"{source.name} is not a label file. promview reads {FORMATS}.")
    others = with_subfolders(source, index) if suffix == ".pnt" else []
    return [file, *filter(None, (read_json_labels(other, index) for other in others))]


def _read_table(path: Path, index: PhotoIndex) -> LabelFile:
    try:
        return read_table_labels(path)
    except NoSuchTableError:
        if results := read_results(path, index):
            return results
        raise


def _is_yolo(path: Path, index: PhotoIndex) -> bool:
    """It is named after its photo, as ImageJ's table may be, but has no header."""
    if path.name == "classes.txt" or not index.knows(path.stem):
        return False
    return "\tX\tY" not in read_text(path).partition("\n")[0]


def _formats_in(folder: Path, index: PhotoIndex) -> Iterator[list[LabelFile]]:
    """The files of each format in turn, so that nothing is read past the first that has any."""
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder):
        if Path(parent) != folder and is_export(Path(parent), names):
            folders[:], names = [], []
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        # Names that start so are the scratch files of macOS and of Excel.
        paths += [Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))]

    def ending(*suffixes: str) -> list[Path]:
        return [path for path in paths if path.suffix.lower() in suffixes]

    for suffix in TABLE_SUFFIXES:
        called = [path for path in paths if path.name.lower() == f"labels{suffix}"]
        top = [path for path in called if path.parent == folder]
        yield [_read_table(path, index) for path in top or called]
    for suffix in ".pnt", ".json":
        yield [f for path in ending(suffix) if (f := read_json_labels(path, index, layers=False))]
    # What GIS tools keep beside a picture is never labels, and not always well formed.
    documents = (path for path in ending(".xml") if not path.name.lower().endswith(".aux.xml"))
    yield list(filter(None, map(read_xml_labels, documents)))
    yield read_yolo_labels([path for path in ending(".txt") if _is_yolo(path, index)])
    others = []
    for path in ending(*TABLE_SUFFIXES, ".txt"):
        if path.suffix.lower() != ".txt" or index.knows(path.stem):
            with suppress(NoSuchTableError):
                others.append(_read_table(path, index))
    yield others
    # A layer of outlines beside a map is more often its boundary than its objects.
    layers = (path for path in ending(".geojson") if 'Point"' in read_text(path))
    if ending(".geojson") and maps_in(index):
        yield [file for path in layers if (file := read_json_labels(path, index))]


def _find_photos(files: list[LabelFile], index: PhotoIndex, notes: Notes) -> dict[str, list[Marks]]:
    named: dict[str, list[Marks]] = {}
    sources: dict[str, Path] = {}
    for file in files:
        for marks in file.photos:
            name = next(filter(None, (index.find(n, file.path) for n in marks.names)), None)
            if name is None:
                notes.add(Notes.MISSING, marks.names[0])
            elif sources.setdefault(name, file.path) != file.path and not _is_new_layer(
                file, marks, named[name]
            ):
                raise PromviewError(
                    f"Both {sources[name]} and {file.path} label {name}. "
                    "Give just one of them, or move the other away."
                )
            else:
                others = named.setdefault(name, [])
                if others and in_different_folders(others[0].names[0], marks.names[0]):
                    raise PromviewError(
                        f"{file.path.name} labels both {others[0].names[0]} and {marks.names[0]}, "
                        f"but the only such photo here is {name}."
                    )
                others.append(marks)
    return named


def _is_new_layer(file: LabelFile, marks: Marks, others: list[Marks]) -> bool:
    """In a GIS, each class may have a layer of its own."""
    taken = {class_key(name) for other in others for name in other.classes}
    return file.format == GEOJSON and taken.isdisjoint(map(class_key, marks.classes))


def _presumed_empty(files: list[LabelFile], index: PhotoIndex) -> set[str]:
    """The photos covered by formats that say nothing of a photo without objects."""
    scopes = set()
    for parent in {file.path.parent for file in files if not file.lists_empty_photos}:
        inner = parent.absolute().is_relative_to(index.folder.absolute())
        scope = (
            f"{parent.absolute().relative_to(index.folder.absolute()).as_posix()}/" if inner else ""
        )
        # Labels that are kept apart from any photo cover them all.
        scopes.add(scope if any(name.startswith(scope) for name in index.names) else "")
    return {name for name in index.names if name.startswith(tuple(scopes))}


def _spellings(files: list[LabelFile]) -> dict[str, str]:
    """Each spelling of a class, to its commonest one."""
    declared = (name for file in files for name in file.classes if one_line(name))
    uses = Counter(dict.fromkeys(filter(is_class, declared), 0))
    uses.update(name for file in files for marks in file.photos for name in marks.classes)
    commonest = {class_key(name): one_line(name) for name, _ in uses.most_common()[::-1]}
    return {name: commonest[class_key(name)] for name in uses}


def _without(photo: LabelledPhoto, unwanted: set[str]) -> LabelledPhoto:
    keep = np.array([class_key(name) not in unwanted for name in photo.classes], dtype=bool)
    classes = tuple(name for name, kept in zip(photo.classes, keep, strict=True) if kept)
    return replace(photo, xy=photo.xy[keep], classes=classes, sizes=photo.sizes[keep])
