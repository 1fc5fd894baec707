"""Whether a flight's ground counts once, and what placing its photos costs.

    python benchmarks/flights.py DATA [real] [cut] [hills] [apart] [tiles] [scaling] [quadrats]

real      DATA/flight with all its tags, with GPS alone and with none, through the commands
cut       flights cut from one large picture, with turns, tilt and changing light
hills     a longer flight over hills, with a bent lens, steep tilts and objects that stand tall
apart     the meadow photos, of which none should be paired
tiles     seal tiles, whose true places are known
scaling   100 and 1,000 small photos, each in a process of its own
quadrats  10,000 photos that are no flight
"""

import argparse
import contextlib
import csv
import io
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from itertools import combinations
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image
from scipy.spatial import KDTree

from promview.cli import main as promview
from promview.photos.finding import find_photos
from promview.photos.placing import flights
from promview.photos.placing.poses import project, to_lon_lat
from promview.photos.placing.shots import Shot
from promview.survey.details import overlaps, placing
from promview.survey.details.photo_areas import counted_areas
from promview.survey.files.opening import open_survey
from promview.survey.files.photo_files import describe
from promview.survey.review import decide

# Dotted by eye, in each photo that shows them.
CARS = {
    "DJI_0026.JPG": [(1560, 628), (1550, 700), (1592, 764)],
    "DJI_0027.JPG": [(1545, 312), (1530, 386), (1580, 450)],
    "DJI_0028.JPG": [(1540, 34), (1520, 110), (1575, 178)],
    "DJI_0031.JPG": [(1043, 202), (1015, 270), (1078, 346)],
    "DJI_0032.JPG": [(1005, 528), (985, 596), (1052, 675)],
}
METRES_A_PIXEL = 0.05


def real(data: Path, scratch: Path) -> None:
    paths = sorted((data / "flight").glob("*.JPG"))
    marks, points = tracked_points(paths)
    rows = [(name, "point", *xy) for name, xy in marks]
    rows += [(name, "car", *xy) for name, cars in CARS.items() for xy in cars]
    for tags in ("all tags", "GPS alone", "no tags"):
        (folder := scratch / tags).mkdir()
        for path in paths:
            with Image.open(path) as photo:
                exif, kept = photo.getexif(), {}
                exif.get_ifd(ExifTags.IFD.Exif).pop(ExifTags.Base.MakerNote, None)
                if tags != "no tags":
                    kept = {"exif": exif, "xmp": photo.info["xmp"] * (tags == "all tags")}
                Image.fromarray(np.asarray(photo)).save(folder / path.name, quality=92, **kept)
        with (labels := scratch / "dots.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("image", "class", "x", "y"), *rows])
        out, start = scratch / f"{tags} export", time.process_time()
        with contextlib.redirect_stdout(io.StringIO()):
            assert not promview(["import", str(folder), str(labels), "--rest-empty"])
            seconds = time.process_time() - start
            assert not promview(["export", str(folder), "--out", str(out)])
            assert not promview(["verify", str(out)])
        with (out / "totals.csv").open(encoding="utf-8-sig") as file:
            totals = {r["class"]: r for r in csv.DictReader(file) if r["grouping"] == "survey"}
        print(
            f"{tags}: 3 cars total {totals['car']['count']}; {points} points, dotted {len(marks):,}"
            f" times, total {totals['point']['count']}; {totals['point']['area_m2'] or 'no'} m²;"
            f" {seconds / len(paths):.2f} CPU s a photo"
        )


def tracked_points(paths: list[Path]) -> tuple[list[tuple[str, np.ndarray]], int]:
    """Distinct points, each followed into the other photos by correlating its own patch.

    This shares no code with the placing. It also misses a point now and then, as a person would.
    """
    greys = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]
    found = [cv2.SIFT.create(6000).detectAndCompute(grey, None) for grey in greys]
    ties = {}
    for i, j in combinations(range(len(paths)), 2):
        near = cv2.FlannBasedMatcher().knnMatch(found[i][1], found[j][1], 2)
        clear = [(a.queryIdx, a.trainIdx) for a, b in near if a.distance < 0.75 * b.distance]
        xy = np.array([(found[i][0][a].pt, found[j][0][b].pt) for a, b in clear]).reshape(-1, 2, 2)
        if len(xy) > 20:
            plane, fits = cv2.findHomography(xy[:, 0], xy[:, 1], cv2.RANSAC, 6)
            if fits is not None and fits.sum() > 20:
                ties[i, j] = plane, xy[fits[:, 0] > 0, 0]
                ties[j, i] = np.linalg.inv(plane), xy[fits[:, 0] > 0, 1]

    def follow(i: int, at: np.ndarray, j: int) -> np.ndarray | None:
        plane = ties[i, j][0]
        x, y = (guess := project(plane, at[None])[0]).round().astype(int)
        if not (0 <= x < greys[j].shape[1] and 0 <= y < greys[j].shape[0]):
            return None
        shift = np.array([[1, 0, 16 - guess[0]], [0, 1, 16 - guess[1]], [0, 0, 1]])
        patch = cv2.warpPerspective(greys[i], shift @ plane, (33, 33), borderMode=1)
        window = cv2.getRectSubPix(greys[j], (93, 93), (float(x), float(y)))
        _, best, _, place = cv2.minMaxLoc(cv2.matchTemplate(window, patch, cv2.TM_CCOEFF_NORMED))
        place = np.array([x, y]) + place - 30.0
        return (
            place
            if best > 0.6 and (place >= 0).all() and (place < greys[j].shape[::-1]).all()
            else None
        )

    rng, seen, points = np.random.default_rng(0), [np.zeros((0, 2)) for _ in paths], 0
    for i, j in rng.permutation(list(ties) * 6).tolist():
        track = {i: rng.choice(ties[i, j][1])}
        for known in (queue := [i]):
            for other in range(len(paths)):
                is_open = other not in track and (known, other) in ties
                if is_open and (at := follow(known, track[known], other)) is not None:
                    track[other] = at
                    queue.append(other)
        is_new = all(np.hypot(*(seen[k] - at).T).min(initial=99) > 30 for k, at in track.items())
        if is_new and len(track) > 1:
            points += 1
            for k, at in track.items():
                seen[k] = np.vstack([seen[k], at + 0.5])
    return [(path.name, xy) for path, own in zip(paths, seen, strict=True) for xy in own], points


def large_picture(data: Path, width: int, height: int) -> np.ndarray:
    """A patchwork in which no meadow photo is used twice."""
    paths = [p for p in sorted((data / "meadow").rglob("*.jpg")) if p.parent.name != "daisy"]
    paths = [p for p in paths if "clover-sward" in p.parts] + [
        p for p in paths if "clover-sward" not in p.parts
    ]
    rows, columns = -(-height // 300), -(-width // 300)
    tiles = [
        cv2.resize(cv2.imread(str(p))[..., ::-1], (300, 300), interpolation=3)
        for p in paths[: rows * columns]
    ]
    return np.vstack([np.hstack(tiles[r * columns : (r + 1) * columns]) for r in range(rows)])


def cut_flight(data, folder, lines, along, overlap, gps, size=(800, 600), seed=0):
    """Writes the photos. Returns each one's homography from the picture, and the picture's size."""
    rng, (width, height) = np.random.default_rng(seed), size
    step, focal = np.array(size) * (1 - overlap), 0.75 * width
    extent = (step * [lines - 1, along - 1] + 1.7 * width).astype(int)
    picture, views = large_picture(data, *extent), {}
    folder.mkdir()
    for number in range(lines * along):
        line, place = divmod(number, along)
        below = 0.85 * width + step * [line, along - 1 - place if line % 2 else place]
        below += rng.normal(0, 0.01 * width, 2)
        turn = cv2.Rodrigues(np.array([0, 0, np.pi * (line % 2) + rng.normal(0, 0.15)]))[0]
        tilt = cv2.Rodrigues(np.append(rng.normal(0, 0.06, 2), 0))[0]
        lens = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
        above = np.array(
            [[1, 0, -below[0]], [0, 1, -below[1]], [0, 0, focal * rng.normal(1, 0.03)]]
        )
        views[name := f"{number:04}.jpg"] = view = lens @ tilt @ turn @ above
        shade = np.linspace(*rng.uniform(0.6, 1.25, 2), width)[:, None] * rng.uniform(0.9, 1.1, 3)
        pixels = cv2.warpPerspective(picture, view, size) * shade + rng.normal(
            0, 3, (height, width, 1)
        )
        exif = Image.Exif()
        if gps:
            metres = below * [1, -1] * METRES_A_PIXEL + rng.normal(0, 1.5, 2)
            east, north = to_lon_lat(metres[None], (10.0, 55.0))[0].tolist()
            exif.get_ifd(ExifTags.IFD.GPSInfo).update(
                {1: "N", 2: (55, 0, 0), 3: "E", 4: (10, 0, 0)}
            )
            for tag, degrees in (2, north), (4, east):
                exif.get_ifd(ExifTags.IFD.GPSInfo)[tag] = int(degrees), 0, degrees % 1 * 3600
            taken = datetime(2026, 6, 1, 10) + timedelta(seconds=2 * number)
            exif.get_ifd(ExifTags.IFD.Exif)[36867] = f"{taken:%Y:%m:%d %H:%M:%S}"
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
            folder / name, exif=exif, quality=88
        )
    return views, extent


def total_of(folder, views, extent, size, objects):
    """The true and the counted objects, both areas, and the seconds that placing took."""
    rng = np.random.default_rng(1)
    truth = rng.uniform(0, extent, (objects, 2))
    truth = np.delete(truth, KDTree(truth).query_pairs(12, output_type="ndarray")[:, 1], axis=0)
    seen = np.zeros(len(truth), bool)
    grid = rng.uniform(0, extent, (50_000, 2))
    covered = np.zeros(len(grid), bool)
    with open_survey(folder) as survey:
        decide.define_class(survey, "nest")
        with survey.step():
            for photo in list(survey.photos):
                xy = project(views[photo.path], truth) + rng.normal(0, 1.5, truth.shape)
                seen |= (shown := ((xy > 0) & (xy < size)).all(axis=1))
                decide.review_photo(survey, photo.id, [(x, y, "nest") for x, y in xy[shown]])
                xy = project(views[photo.path], grid)
                covered |= ((xy > 0) & (xy < size)).all(axis=1)
        survey.refresh()
        start = time.process_time()
        placing.place_survey(survey)
        seconds = time.process_time() - start
        area = covered.mean() * extent.prod() * METRES_A_PIXEL**2
        return (
            seen.sum(),
            survey.sums()["nest"][0],
            area,
            sum(counted_areas(survey).values()),
            seconds,
        )


def cut(data: Path, scratch: Path) -> None:
    for seed, overlap in enumerate((0.6, 0.75, 0.85)):
        for gps in (True, False):
            folder, size = scratch / f"{overlap} {gps}", (800, 600)
            views, extent = cut_flight(data, folder, 5, 8, overlap, gps, size, seed)
            true, counted, area, found, seconds = total_of(folder, views, extent, size, 2500)
            print(
                f"{overlap:.0%} overlap, {'GPS' if gps else 'no tags'}: {true:,} objects total "
                f"{counted:,} ({counted / true - 1:+.2%}); "
                + f"area {found / area - 1:+.1%}; " * gps
                + f"{seconds / len(views):.2f} CPU s a photo"
            )


def hills(data: Path, scratch: Path) -> None:
    rng, size, focal, bend = np.random.default_rng(0), np.array([640, 480]), 450, 0.12
    picture, truth = large_picture(data, 2700, 2700), rng.uniform(300, 2400, (400, 2))
    pixels = np.stack(np.meshgrid(*map(range, size)), -1).reshape(-1, 2) + 0.5

    def height(xy: np.ndarray) -> np.ndarray:
        return 60 * np.sin(xy[:, 0] / 260) + 50 * np.cos(xy[:, 1] / 330 + xy[:, 0] / 700)

    tops, seen = height(truth) + rng.uniform(0, 30, len(truth)), np.zeros(len(truth), bool)
    centred = (pixels - size / 2) / size[0]
    straight = centred * (1 + bend * (centred**2).sum(axis=1, keepdims=True)) * size[0] / focal
    with (labels := scratch / "dots.csv").open("w") as file:
        print("image,class,x,y", file=file)
        for number in range(80):
            line, place = divmod(number, 10)
            below = (
                700
                + np.array([185 * line, 140 * (9 - place if line % 2 else place)])
                + rng.normal(0, 12, 2)
            )
            turn = cv2.Rodrigues(np.array([0, 0, np.pi * (line % 2) + rng.normal(0, 0.25)]))[0]
            turn = turn @ cv2.Rodrigues(np.append(rng.normal(0, 0.12, 2), 0))[0]
            rays, ground = project(turn, straight), np.zeros_like(pixels) + below
            for _ in range(12):
                ground = (ground + below + rays * (focal - height(ground))[:, None]) / 2
            source = (ground - 0.5).reshape(*size[::-1], 2).astype(np.float32)
            photo = cv2.remap(picture, source, None, cv2.INTER_LINEAR)
            Image.fromarray(photo).save(scratch / f"{number:02}.jpg", quality=88)
            apart, nearest = KDTree(rays).query(
                (truth - below) / (focal - tops)[:, None], distance_upper_bound=0.003
            )
            seen |= (shown := np.isfinite(apart))
            for x, y in pixels[nearest[shown]]:
                print(f"{number:02}.jpg,nest,{x},{y}", file=file)
    with contextlib.redirect_stdout(io.StringIO()):
        assert not promview(["import", str(scratch), str(labels), "--rest-empty"])
    with open_survey(scratch) as survey:
        print(
            f"hills, no tags: {seen.sum()} objects total {survey.sums()['nest'][0]}",
            *overlaps.notes(survey),
        )


def _scaled(data: Path, folder: Path, lines: int, along: int, gps: bool) -> float:
    size = (320, 240)
    views, extent = cut_flight(data, folder, lines, along, 0.7, gps, size)
    true, counted, _, _, seconds = total_of(folder, views, extent, size, 8 * len(views))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{len(views):,} photos: {seconds:.0f} CPU s, {peak:.2f} GB; {true:,} total {counted:,}")
    return seconds


def scaling(data: Path, scratch: Path) -> None:
    """Without tags, which is the dearer way to choose pairs."""
    seconds = []
    for lines, along in (10, 10), (25, 40):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds.append(
                pool.submit(_scaled, data, scratch / str(lines), lines, along, False).result()
            )
    print(f"ten times the photos cost {seconds[1] / seconds[0]:.1f} times as much")


def _shots(folder: Path) -> list[Shot]:
    return [Shot(folder / name, Image.open(folder / name).size) for name in find_photos(folder)]


def apart(data: Path, _: Path) -> None:
    """In batches so small that every photo is compared, which a survey's sample would not do."""
    for folder in sorted(
        {path.parent for path in (data / "meadow").rglob("*.jpg")},
        key=lambda f: len(list(f.iterdir())),
    ):
        shots, merged = _shots(folder), []
        for start in range(0, len(shots), 24):
            placed = flights.place(batch := shots[start : start + 24])
            merged += [[batch[i].path.name for i in flight] for flight in placed.flights]
        print(f"{folder.relative_to(data)}: {len(shots)} photos, merged {merged}")


def tiles(data: Path, _: Path) -> None:
    shots, errors = _shots(data / "seals/test"), []
    names = [shot.path.stem.rsplit("-", 1) for shot in shots]
    true = np.array([divmod(int(number), 15)[::-1] for _, number in names]) * 360
    placed = flights.place(shots)
    for flight in placed.flights:
        for i, j in combinations(flight, 2):
            if names[i][0] == names[j][0] and np.abs(shift := true[j] - true[i]).max() <= 360:
                middle = 250 + shift[None] / 2
                there = flight[j].to_pixels(flight[i].to_ground(middle))
                errors.append(np.linalg.norm(there - middle + shift))
    sides = sum(
        names[i][0] == names[j][0] and np.abs(true[j] - true[i]).max() <= 360
        for i, j in combinations(range(len(shots)), 2)
    )
    print(f"{len(errors)} of {sides} overlapping pairs placed, within {max(errors):.1f} pixels")


def quadrats(data: Path, scratch: Path) -> None:
    rng = np.random.default_rng(0)
    for number in range(10_000):
        grass = rng.integers(0, 255, (40, 50, 3), np.uint8)
        cv2.imwrite(str(scratch / f"{number}.jpg"), cv2.resize(grass, (400, 320), interpolation=2))
    with open_survey(scratch) as survey:
        with survey.step():
            for photo in list(survey.photos):
                describe(survey, photo.id)
        survey.refresh()
        for when in ("first", "again"):
            start = time.process_time()
            placing.place_survey(survey)
            print(f"10,000 quadrats, {when}: {time.process_time() - start:.1f} CPU s")


def main() -> None:
    parts = {part.__name__: part for part in (real, cut, hills, apart, tiles, scaling, quadrats)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    for name in options.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](options.data, Path(scratch))


if __name__ == "__main__":
    main()
