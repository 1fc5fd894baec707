"""Maps as GDAL writes them."""

import json
import os

import numpy as np
import pyproj
import pytest
import rasterio
import tifffile
from PIL import Image
from rasterio.enums import ColorInterp

from promview.errors import PromviewError
from promview.geometry import Area
from promview.photos.coverage import Coverage, packed_coverage
from promview.photos.georeference import Georeference, read_georeference
from promview.photos.reading import read_bands, read_info, read_masked, read_pixels

CORNER = rasterio.Affine(0.5, 0, 400_000, 0, -0.5, 4_000_000)
TILES = {"tiled": True, "blockxsize": 64, "blockysize": 64}


def write(path, rgb, mask=None, **options):
    height, width, count = rgb.shape
    options = {"crs": "EPSG:32631", "transform": CORNER} | options
    with rasterio.open(
        path, "w", "GTiff", width, height, count, dtype=rgb.dtype, **options
    ) as file:
        file.write(rgb.transpose(2, 0, 1))
        if mask is not None:
            file.write_mask(mask)
    return path


@pytest.mark.parametrize(
    "options",
    [
        *({"compress": name} for name in ("zstd", "lzma", "lerc", "lerc_zstd", "packbits")),
        {"compress": "zstd", "predictor": 2, **TILES},
        {"compress": "webp", "webp_lossless": True},
        {"compress": "jpeg", "photometric": "ycbcr", "jpeg_quality": 100, **TILES},
        {"interleave": "band", **TILES},
        {"interleave": "band", "tiled": True},
        {"interleave": "band", "compress": "lzw"},
        {"compress": "deflate", "blockysize": 160},
        {"nbits": 12},
        {"nbits": 16, "dtype": "float32"},
        {"dtype": "int16", "compress": "lerc"},
        {"dtype": "float64"},
    ],
    ids=str,
)
def test_every_compression_and_layout_gives_the_picture(tmp_path, scene, apart, options):
    options = dict(options)
    stored = scene().astype(options.pop("dtype", "uint16" if "nbits" in options else "uint8"))
    path = write(tmp_path / ("a #1.tif" if os.name == "nt" else "a #1?.tif"), stored, **options)
    limit = 5 if options.get("compress") == "jpeg" else 2
    assert apart(read_pixels(path), scene()) < limit
    assert apart(np.vstack([b.pixels for b in read_bands(path, (240, 160), 50)]), scene()) < limit
    assert not read_info(path).has_mask
    assert [each.name for each in tmp_path.iterdir()] == [path.name]


def test_a_palette_survives_unpacking(tmp_path):
    path = write(tmp_path / "a.tif", np.array([[[0], [1]]], np.uint8), compress="zstd", nodata=0)
    with rasterio.open(path, "r+") as file:
        file.write_colormap(1, {0: (1, 2, 3), 1: (200, 100, 50)})
    pixels, has_data = read_masked(path)
    assert (pixels[0, 1].tolist(), has_data.tolist()) == ([200, 100, 50], [[False, True]])


def test_a_damaged_file_is_told_from_an_unknown_compression(tmp_path, scene):
    path = write(tmp_path / "a.tif", scene(), compress="zstd", **TILES)
    whole = path.read_bytes()
    for broken in whole[:-5000], whole[:-20_000].ljust(len(whole), b"\0"):
        path.write_bytes(broken)
        with pytest.raises(PromviewError, match="cut short"):
            read_pixels(path)
    path.write_bytes(whole)
    with tifffile.TiffFile(path, mode="r+") as tiff:
        tiff.pages.first.tags["Compression"].overwrite(34712)
    with pytest.raises(PromviewError, match=r"compression \(.+\) cannot be read"):
        read_pixels(path)


def test_channels_are_taken_in_the_order_that_the_file_names(tmp_path, scene):
    path = write(tmp_path / "a.tif", scene()[..., ::-1], photometric="minisblack")
    with rasterio.open(path, "r+") as file:
        file.colorinterp = ColorInterp.blue, ColorInterp.green, ColorInterp.red
    assert (read_pixels(path) == scene()).all()


@pytest.mark.parametrize("kind", ["inside", "beside", "zstd", "sparse", "aux.xml", "jpeg"])
def test_masks(tmp_path, scene, kind):
    path, has_data = tmp_path / "a.tif", np.tile(np.arange(256) >= 128, (160, 1))
    rgb = np.where(has_data[..., None], scene(256).clip(max=254), 255).astype(np.uint8)
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=kind in ("inside", "zstd")):
        if kind == "sparse":
            write(path, rgb, nodata=255, sparse_ok=True, **TILES)
        elif kind == "aux.xml":
            write(path, rgb)
            (tmp_path / "a.tif.aux.xml").write_text(
                '<PAMDataset><PAMRasterBand band="1"><NoDataValue>255</NoDataValue>'
                "</PAMRasterBand></PAMDataset>"
            )
        else:
            write(path, rgb, has_data, compress="zstd" if kind == "zstd" else None)
    if kind == "jpeg":
        Image.fromarray(rgb).save(path := tmp_path / "a.jpg")
        (tmp_path / "a.tif.msk").rename(tmp_path / "a.jpg.msk")
    assert (read_masked(path)[1] == has_data).all()
    assert read_masked(path, (64, 40))[1].mean() == 0.5
    assert Coverage.unpack(packed_coverage(path)).share.mean() == pytest.approx(0.5, abs=0.01)


def test_a_mask_that_cannot_be_read_is_not_passed_over(tmp_path, scene):
    path = write(tmp_path / "a.tif", scene())
    (tmp_path / "a.tif.msk").write_text("<VRTDataset/>")
    with pytest.raises(PromviewError, match=r"mask, a\.tif\.msk"):
        read_info(path)


@pytest.mark.parametrize(
    "crs",
    [
        "+proj=tmerc +lon_0=24 +k=0.9996 +x_0=500000 +ellps=GRS80 +towgs84=-199.87,74.79,246.62",
        "+proj=lcc +lat_1=40 +lat_2=44 +lat_0=30 +lon_0=-100 +datum=NAD83 +units=us-ft",
        "+proj=stere +lat_0=-90 +lat_ts=-70 +lon_0=20 +datum=WGS84",
        "EPSG:32631+5773",
    ],
)
def test_positions_in_any_system(tmp_path, scene, crs):
    place = read_georeference(write(tmp_path / "a.tif", scene(), crs=crs))
    expected = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(400_016, 3_999_984)
    assert place.lon_lat(np.array([[32.0, 32.0]]))[0] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    ("name", "world"), [("a.tif", "a.tfw"), ("a.JPG", "a.JGW"), ("a.png", "a.wld")]
)
@pytest.mark.parametrize("system", ["prj", "aux.xml", None])
def test_world_files(tmp_path, scene, name, world, system):
    Image.fromarray(scene()).save(tmp_path / name)
    # It gives the middle of the first pixel. The picture's centre is at 45° N, 15° E.
    (tmp_path / world).write_text(f"0.5\n0\n0\n-0.5\n{499_940.25}\n{4_982_990.15}\n")
    wkt = pyproj.CRS(32633).to_wkt("WKT1_ESRI")
    if system == "prj":
        (tmp_path / "a.prj").write_text(wkt)
    elif system:
        (tmp_path / f"{name}.aux.xml").write_text(f"<PAMDataset><SRS>{wkt}</SRS></PAMDataset>")
    info = read_info(tmp_path / name)
    expected = pytest.approx((45, 15), abs=2e-7) if system else (None, None)
    assert (info.latitude, info.longitude) == expected


@pytest.mark.parametrize(("west", "centre"), [(190, -169.988), (179.99, -179.998)])
def test_longitudes_past_180(tmp_path, scene, west, centre):
    corner = rasterio.Affine(1e-4, 0, west, 0, -1e-4, 0.008)
    path = write(tmp_path / "a.tif", scene(), crs="EPSG:4326", transform=corner)
    place, corners = read_georeference(path), np.array([[0.0, 0.0], [240.0, 160.0]])
    assert read_info(path).longitude == pytest.approx(centre)
    assert place.pixels(place.lon_lat(corners)) == pytest.approx(corners, abs=1e-5)
    area = place.square_metres(Area.rectangle(0, 0, 240, 160))
    assert area == pytest.approx(0.024 * 111_319.5 * 0.016 * 110_574.3, rel=1e-5)


def test_the_spellings_of_a_system_that_older_surveys_hold():
    utm = pyproj.CRS(32633)
    for crs in "EPSG:32633", utm.to_wkt(), json.dumps(utm.to_json_dict()):
        place = Georeference(crs, [[1, 0, 500_000], [0, -1, 4_982_950.4]])
        assert place.lon_lat(np.zeros((1, 2)))[0] == pytest.approx((15, 45), abs=2e-7)
