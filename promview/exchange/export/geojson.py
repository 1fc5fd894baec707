"""Map layers for QGIS: a point for each photo, and for each dot on a GeoTIFF or a flight."""

import json
from collections.abc import Iterator
from itertools import chain, zip_longest

from promview.documents import MEGABYTE
from promview.exchange.export.package import (
    DOT_MAP,
    DOTS,
    PHOTO_MAP,
    WIDE,
    Disagreement,
    Package,
    short_lines,
)

LAYERS = {PHOTO_MAP: WIDE, DOT_MAP: DOTS}


def write_layers(package: Package) -> bool:
    """Write each layer that has any points, and say whether there was one."""
    written = False
    for layer, table in LAYERS.items():
        features = _features(package, table)
        if first := next(features, None):
            with (package.folder / layer).open("w", encoding="utf-8", newline="") as file:
                file.writelines(_lines(chain([first], features)))
            written = True
    return written


def check_layer(package: Package, layer: str) -> None:
    with (package.folder / layer).open(encoding="utf-8", newline="") as file:
        expected = _lines(_features(package, LAYERS[layer]))
        lines = zip_longest(short_lines(file, layer, MEGABYTE), expected)
        for number, (found, wanted) in enumerate(lines, 1):
            if found != wanted:
                raise Disagreement(f"{layer}, line {number}, does not agree with {LAYERS[layer]}.")


def _features(package: Package, table: str) -> Iterator[str]:
    if "longitude" not in package.tables[table]:
        return
    for row in package.rows(table):
        place = [row.pop("longitude"), row.pop("latitude")]
        if None not in place and row.get("in_total") != "no":
            point = {"type": "Point", "coordinates": place}
            feature = {"type": "Feature", "geometry": point, "properties": row}
            yield json.dumps(feature, ensure_ascii=False)


def _lines(features: Iterator[str]) -> Iterator[str]:
    yield '{"type": "FeatureCollection", "features": [\n'
    for index, feature in enumerate(features):
        yield f"{',' if index else ' '}{feature}\n"
    yield "]}\n"
