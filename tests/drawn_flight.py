"""Small drone flights over drawn ground, with objects whose true number is known."""

from datetime import datetime, timedelta

import cv2
import numpy as np
from PIL import ExifTags, Image

from promview.photos.placing.poses import project, to_lon_lat

SIZE, FOCAL, METRES = (400, 320), 300, 0.1  # the last for each pixel of the ground
ORIGIN = 10.123, 55.456


def ground(seed=0, side=1100):
    rng = np.random.default_rng(seed)
    layers = [rng.uniform(0, 127, (side // grain, side // grain, 3)) for grain in (7, 25)]
    return sum(cv2.resize(each, (side, side), interpolation=cv2.INTER_CUBIC) for each in layers)


class Flight:
    """Lines flown to and fro, with turns, tilt and changing light. `tags` is none, gps or all."""

    def __init__(self, folder, tags="none", lines=2, along=3, seed=0, day=1, blank=(), prefix=""):
        rng, picture, self.views, self.below = np.random.default_rng(seed), ground(), {}, {}
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(lines * along):
            line, place = divmod(number, along)
            below = np.array(
                [280 + 150 * line, 280 + 110 * (along - 1 - place if line % 2 else place)]
            )
            heading = np.pi * (line % 2) + rng.normal(0, 0.05)
            turn = cv2.Rodrigues(np.array([0, 0, -heading]))[0]
            tilt = cv2.Rodrigues(np.append(rng.normal(0, 0.02, 2), 0))[0]
            lens = np.array([[FOCAL, 0, SIZE[0] / 2], [0, FOCAL, SIZE[1] / 2], [0, 0, 1]])
            view = (
                lens @ tilt @ turn @ np.array([[1, 0, -below[0]], [0, 1, -below[1]], [0, 0, FOCAL]])
            )
            pixels = cv2.warpPerspective(picture, view, SIZE) * rng.uniform(0.7, 1)
            pixels = pixels * 0 + 90 + number if number in blank else pixels
            name, exif, xmp = f"{prefix}{number}.jpg", Image.Exif(), b""
            self.below[name] = below
            if tags != "none":
                east, north = (value for value in self.lon_lat(below[None])[0].tolist())
                degrees = [(int(value), 0, value % 1 * 3600) for value in (north, east)]
                exif.get_ifd(ExifTags.IFD.GPSInfo).update(
                    {1: "N", 2: degrees[0], 3: "E", 4: degrees[1]}
                )
                taken = datetime(2026, 6, day, 10) + timedelta(seconds=2 * number)
                exif.get_ifd(ExifTags.IFD.Exif)[36867] = f"{taken:%Y:%m:%d %H:%M:%S}"
            if tags == "all":
                exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 25
                xmp = (
                    f'<x:xmpmeta drone-dji:RelativeAltitude="+{FOCAL * METRES}" '
                    f'drone-dji:GimbalYawDegree="{np.degrees(heading):.1f}"/>'
                ).encode()
            self.views[name] = (
                np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]]) @ view
            )  # from corners
            photo = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
            photo.save(folder / name, exif=exif, xmp=xmp, quality=90)

    @staticmethod
    def lon_lat(places):
        return to_lon_lat(places * [METRES, -METRES], ORIGIN)

    def sightings(self, places, height=0.0):
        """By photo: where it shows objects whose tops are this share of the way up to the drone.
        And how many of them any photo shows."""
        found, seen = {}, np.zeros(len(places), bool)
        for name, view in self.views.items():
            xy = project(view, self.below[name] + (places - self.below[name]) / (1 - height))
            seen |= (shown := ((xy > 3) & (xy < np.array(SIZE) - 3)).all(axis=1))
            found[name] = xy[shown]
        return found, int(seen.sum())


def colony(step=45, seed=0):
    """Objects on the ground that a flight of two lines of three covers."""
    grid = np.stack(np.meshgrid(range(130, 580, step), range(170, 620, step)), -1).reshape(-1, 2)
    return grid + np.random.default_rng(seed).uniform(-step / 8, step / 8, grid.shape)


def fly(plots, tags="none", **options):
    """A flight among `plots`, with a density map for each photo. Returns it and its true count."""
    flight = Flight(plots.folder, tags, **options)
    sightings, truth = flight.sightings(colony(75))
    for name, xy in sightings.items():
        plots.density(name, [(x, y, {"cow": 0.6, "pup": 0.4}) for x, y in xy])
    return flight, truth
