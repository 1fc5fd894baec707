"""Where each pixel of a GeoTIFF lies on the Earth."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from promview.arrays import Floats
from promview.geometry import Area
from promview.photos.header import plain_errors, read_header

if TYPE_CHECKING:
    from pyproj import CRS, Transformer

_USER_DEFINED = 32767
_PIXEL_IS_POINT = 2
_GEOGRAPHIC = 2
# GeoTIFF's numbers for projections, and its names for their parameters, as PROJ spells them.
_METHODS = {1: "tmerc", 8: "lcc", 9: "lcc", 10: "laea", 11: "aea", 16: "sterea"}
_PARAMETERS = {
    "lat_0": ("NatOriginLat", "FalseOriginLat", "CenterLat"),
    "lon_0": ("NatOriginLong", "FalseOriginLong", "CenterLong"),
    "lat_1": ("StdParallel1", "NatOriginLat"),
    "lat_2": ("StdParallel2",),
    "k_0": ("ScaleAtNatOrigin",),
    "x_0": ("FalseEasting", "FalseOriginEasting"),
    "y_0": ("FalseNorthing", "FalseOriginNorthing"),
}


@dataclass(frozen=True)
class Georeference:
    """Plain numbers and text, so a survey can keep it: `Georeference(**asdict(...))` via JSON."""

    crs: str  # an EPSG code, or WKT
    transform: list[list[float]]  # [2, 3]: a pixel's (x, y, 1) to the map's east and north

    def lon_lat(self, xy: Floats) -> Floats:
        """Pixels [N, 2] as WGS 84 longitude and latitude [N, 2]."""
        matrix = np.array(self.transform)
        east, north = (xy @ matrix[:, :2].T + matrix[:, 2]).T
        return np.column_stack(_to_wgs84(self.crs).transform(east.tolist(), north.tolist()))

    def pixels(self, lon_lat: Floats) -> Floats:
        """The reverse of `lon_lat`."""
        matrix = np.array(self.transform)
        longitudes, latitudes = lon_lat.T.tolist()
        on_map = _to_wgs84(self.crs).transform(longitudes, latitudes, direction="INVERSE")
        return np.linalg.solve(matrix[:, :2], (np.column_stack(on_map) - matrix[:, 2]).T).T

    def square_metres(self, area: Area) -> float:
        """On the ground, which differs from the map's own area: twice over in Web Mercator."""
        from pyproj import Geod

        longitudes, latitudes = self.lon_lat(np.array(area.corners)).T
        return abs(Geod(ellps="WGS84").polygon_area_perimeter(longitudes, latitudes)[0])


def read_georeference(path: Path) -> Georeference | None:
    """None for an ordinary photo, and for a map whose place cannot be worked out for certain."""
    header = read_header(path)
    if header.kind != "tiff" or header.orientation != 1:
        return None
    import tifffile

    with plain_errors(), tifffile.TiffFile(path) as tiff:
        keys = tiff.geotiff_metadata
    if not keys:
        return None
    from pyproj.exceptions import ProjError

    try:
        crs = _crs(keys)
        place = Georeference(crs.to_string(), _transform(keys).tolist())
        longitude, latitude = place.lon_lat(np.array([header.size]) / 2)[0]
    except (KeyError, TypeError, ValueError, ProjError):
        return None
    return place if abs(longitude) <= 180 and abs(latitude) <= 90 else None


@lru_cache(maxsize=16)
def _to_wgs84(crs: str) -> "Transformer":
    from pyproj import Transformer

    return Transformer.from_crs(crs, "EPSG:4326", always_xy=True)


def _transform(keys: dict[str, Any]) -> Floats:
    if "ModelTransformation" in keys:
        matrix = np.reshape(keys["ModelTransformation"], (4, 4))[:2, [0, 1, 3]].astype(float)
    else:
        x, y, _, east, north, _ = np.ravel(keys["ModelTiepoint"])[:6]
        across, down = keys["ModelPixelScale"][:2]
        matrix = np.array([[across, 0, east - x * across], [0, -down, north + y * down]])
    if keys.get("GTRasterTypeGeoKey") == _PIXEL_IS_POINT:  # (0, 0) is then a pixel's middle
        matrix[:, 2] -= matrix[:, :2].sum(axis=1) / 2
    np.linalg.inv(matrix[:, :2])  # refuses pixels of no size
    return matrix


def _crs(keys: dict[str, Any]) -> "CRS":
    from pyproj import CRS
    from pyproj.crs import ProjectedCRS
    from pyproj.crs.coordinate_operation import CoordinateOperation  # type: ignore[attr-defined]

    def code(name: str) -> int | None:
        value = int(keys.get(f"{name}GeoKey", _USER_DEFINED))
        return None if value == _USER_DEFINED else value

    if projected := code("ProjectedCSType"):
        return CRS.from_epsg(projected)
    if geographic := code("GeographicType"):
        earth = CRS.from_epsg(geographic)
    elif datum := code("GeogGeodeticDatum"):
        earth = CRS.from_epsg(datum - 2000)  # GeoTIFF numbers a datum after its system
    elif code("GeogEllipsoid") in (7019, 7030):  # GRS 80 and WGS 84 differ by under a millimetre
        earth = CRS.from_epsg(4326)
    else:
        raise KeyError("datum")
    if keys["GTModelTypeGeoKey"] == _GEOGRAPHIC:
        return earth
    if code("ProjLinearUnits") != 9001:
        raise KeyError("metres")
    if projection := code("Projection"):
        return ProjectedCRS(CoordinateOperation.from_epsg(projection), geodetic_crs=earth)
    given = {
        name: keys[key]
        for name, spellings in _PARAMETERS.items()
        for spelling in reversed(spellings)
        if (key := f"Proj{spelling}GeoKey") in keys
    }
    method = CRS(proj=_METHODS[keys["ProjCoordTransGeoKey"]], **given).coordinate_operation
    return ProjectedCRS(method, geodetic_crs=earth)
