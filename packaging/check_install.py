"""Run the main job with an installed promview, in an empty folder away from the checkout.

    python packaging/check_install.py FOLDER COMMAND...

COMMAND starts the promview under test, such as dist/promview/promview. It is run in FOLDER.
"""

import csv
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from promview.exchange.export.options import FORMATS
from promview.practice.survey import TRUTH, draw_quadrats

PHOTOS = 3
PATIENCE = 600  # seconds
ENVIRONMENT = os.environ | {"PROMVIEW_HOME": "home"}


def rows(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def write_rows(table: Path, labels: list[dict[str, str]]) -> None:
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, labels[0])
        writer.writeheader()
        writer.writerows(labels)


def draw_photos(folder: Path) -> None:
    folder.mkdir(parents=True)
    draw_quadrats(folder)
    for photo in sorted(folder.glob("*.jpg"))[PHOTOS:]:
        photo.unlink()
    labels = [row for row in rows(folder / TRUTH) if (folder / row["image"]).exists()]
    write_rows(folder / TRUTH, labels)


def check_commands(folder: Path, command: list[str]) -> None:
    def promview(*words: str) -> bytes:
        print("promview", *words, flush=True)
        return subprocess.check_output([*command, *words], cwd=folder, env=ENVIRONMENT)

    def counted(table: str) -> int:
        return sum(int(row["count"]) for row in rows(folder / table))

    draw_photos(folder / "photos")
    listed = promview("models")
    assert all(name in listed for name in (b"meadow", b"seals", b"drone-thermal")), listed
    promview("count", "photos", "--out", "counts.csv", "--survey", "survey.promview")
    formats = [name for name in FORMATS if name != "darwin-core"]  # drawings have no date
    promview("export", "survey.promview", "--out", "export", "--formats", *formats)
    promview("verify", "export")
    assert counted("export/counts.csv") == counted("counts.csv") > 0
    promview("train", "photos", "--out", "taught", "--minutes", "0.2")
    promview("count", "photos", "--out", "taught.csv", "--model", "taught")
    print(f"Counted {counted('counts.csv')}, and {counted('taught.csv')} with the taught model.")

    daisies = point_at_daisies(folder)
    promview("count", "daisies", "--examples", "examples.csv", "--out", "daisies.csv")
    print(f"Counted {counted('daisies.csv')} of {daisies} daisies from three examples.")
    assert daisies / 2 < counted("daisies.csv") < daisies * 3


def point_at_daisies(folder: Path) -> int:
    """Copy one photo, box three of its daisies, and return how many it has."""
    daisies = [row for row in rows(folder / "photos" / TRUTH) if row["class"] == "daisy"]
    ((photo, _),) = Counter(row["image"] for row in daisies).most_common(1)
    daisies = [row for row in daisies if row["image"] == photo]
    (folder / "daisies").mkdir()
    shutil.copy(folder / "photos" / photo, folder / "daisies")
    write_rows(folder / "examples.csv", daisies[:3])
    return len(daisies)


def check_window(folder: Path, command: list[str]) -> None:
    """After `check_commands`. The window's child processes must count a folder, and learn."""

    def has_learnt() -> bool:
        address = (folder / "daisies" / "survey.promview").resolve().as_uri() + "?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as survey:
            return bool(survey.execute("SELECT * FROM refits").fetchone())
        return False

    print("promview daisies", flush=True)
    deadline = time.monotonic() + PATIENCE
    with subprocess.Popen([*command, "daisies"], cwd=folder, env=ENVIRONMENT) as window:
        try:
            while not has_learnt():
                assert window.poll() is None, "the window closed"
                assert time.monotonic() < deadline, "the window counted nothing"
                assert not [*folder.glob("home/data/errors.log")], "the window logged an error"
                time.sleep(1)
        finally:
            window.kill()
    time.sleep(2)  # for its children to notice
    print("The window counted the photo, and its learner went over it.")


if __name__ == "__main__":
    check_commands(Path(sys.argv[1]), sys.argv[2:])
    check_window(Path(sys.argv[1]), sys.argv[2:])
