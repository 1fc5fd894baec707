import csv
import json
import re

import numpy as np
import pytest
from drawn_flight import ORIGIN, colony, fly
from pypdf import PdfReader

from promview import api
from promview.cli import main
from promview.exchange.export.manifest import read_manifest, write_manifest
from promview.geometry import Area
from promview.photos.placing.poses import to_metres
from promview.survey.details import boundaries, map_sheets
from promview.survey.files.opening import open_survey
from promview.survey.review import decide


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def count(plots, *more):
    out = plots.root / "counts.csv"
    options = "--densities", plots.root / "maps", "--object-size", 40, "--out", out, *more
    assert main(list(map(str, ["count", plots.folder, *options]))) == 0
    return rows(out)


def export(plots, *more):
    out = plots.root / "export"
    assert main(["export", str(plots.folder), "--out", str(out), *more]) == 0
    assert main(["verify", str(out)]) == 0
    return out


@pytest.fixture
def flown(blank_plots):
    """A counted flight, with a boundary round the objects west of its middle."""
    flight, truth = fly(blank_plots, "gps")
    count(blank_plots, "--survey", blank_plots.folder / "survey.promview", "--no-learning")
    with open_survey(blank_plots.folder) as survey:
        (sheet,) = map_sheets.sheets(survey)
        corners = flight.lon_lat(np.array(Area.rectangle(100, 140, 292, 500).corners))
        outline = Area.of(to_metres(corners, map_sheets.origin_of(survey, sheet)))
        boundaries.draw(survey, "Skomer west", outline, list(map_sheets.patches(survey, sheet)))
    return blank_plots, flight, truth


def test_count_takes_shared_ground_once_and_names_what_it_could_not_place(blank_plots, capsys):
    _, truth = fly(blank_plots)
    counts = count(blank_plots)
    assert sum(int(row["count_in_total"]) for row in counts) == truth
    assert sum(int(row["count"]) for row in counts) > 2 * truth
    assert f"cow {truth}," in capsys.readouterr().out
    fly(blank_plots, blank=[4])
    count(blank_plots)
    assert "may count twice: 4.jpg" in capsys.readouterr().err


def test_the_export_has_each_object_once_with_its_place(flown):
    plots, flight, truth = flown
    assert api.read_survey(plots.folder).totals["cow"] == truth
    out = export(plots)
    cows = next(row for row in rows(out / "totals.csv") if row["class"] == "cow")
    assert int(cows["count"]) == truth
    assert float(cows["count_per_m2"]) == pytest.approx(truth / 2970, rel=0.08)
    features = json.loads((out / "dots.geojson").read_text("utf-8"))["features"]
    found = to_metres(np.array([each["geometry"]["coordinates"] for each in features]), ORIGIN)
    true = to_metres(flight.lon_lat(colony(75)), ORIGIN)
    apart = np.linalg.norm(found[:, None] - true, axis=2)
    assert len(set(apart.argmin(axis=1))) == len(found) == truth and apart.min(axis=1).max() < 1
    assert all(5 < each["properties"]["uncertainty_m"] < 12 for each in features)
    (held,) = (row for row in rows(out / "boundaries.csv") if row["class"] == "cow")
    assert (held["boundary"], int(held["count"])) == ("Skomer west", (colony(75)[:, 0] < 392).sum())


@pytest.mark.parametrize("coordinates", ["1km", "none"])
def test_no_place_on_the_ground_leaves_a_protected_survey(flown, coordinates):
    out = export(flown[0], "--coordinates", coordinates)
    for path in out.iterdir():
        if path.suffix in (".csv", ".json", ".jsonl", ".geojson"):
            assert not re.search(
                r'Skomer|55\.45\d\d\d|"corners": ?\[\[', path.read_text("utf-8")
            ), path.name
    places = {(row.get("latitude"), row.get("longitude")) for row in rows(out / "dots.csv")}
    photos = {
        (row["latitude"] or None, row["longitude"] or None) for row in rows(out / "photos.csv")
    }
    assert places == photos and len(places) == 1


@pytest.mark.parametrize("table", ["own_ground.csv", "boundaries.csv"])
def test_verify_does_the_sum_again(flown, capsys, table):
    out = export(flown[0], "--formats")
    lines = (out / table).read_text("utf-8").splitlines(keepends=True)
    lines = [line.replace(",cow,", ",cow,1") for line in lines if not line.startswith("1.jpg")]
    (out / table).write_text("".join(lines), "utf-8", newline="")
    write_manifest(read_manifest(out)[2])
    assert main(["verify", str(out)]) != 0
    said = capsys.readouterr()
    assert re.search(r"count(_in_total)? is \d+, but", said.out + said.err)


def test_a_boundary_has_no_count_of_a_class_that_nobody_looked_for(flown):
    with open_survey(flown[0].folder) as survey:
        decide.define_class(survey, "gull")
        decide.review_photo(survey, survey.photos.page(0, 1)[0].id, [])
        decide.define_class(survey, "skua")
    held = {row["class"]: row for row in rows(export(flown[0], "--formats") / "boundaries.csv")}
    assert [held["skua"][key] for key in ("count", "area_m2", "count_per_m2")] == [""] * 3
    assert held["gull"]["count"] == "0"
    assert 0 < float(held["gull"]["area_m2"]) < float(held["cow"]["area_m2"])


def test_the_methods_take_shared_ground_once(flown):
    with open_survey(flown[0].folder) as survey:
        decide.review_photo(survey, survey.photos.page(0, 1)[0].id, [(200, 160, "cow")])
    out = export(flown[0])
    said = " ".join(" ".join(p.extract_text() for p in PdfReader(out / "report.pdf").pages).split())
    whole = [row for row in rows(out / "totals.csv") if row["grouping"] == "survey"]
    assert f"The counted ground was {float(whole[0]['area_m2']):,.0f} m²." in said
    assert f"confirmed 1 of the {sum(int(row['count']) for row in whole)} dots" in said


def test_two_photos_that_overlap_do_not_make_a_survey_one_plot(blank_plots):
    fly(blank_plots, lines=1, along=2)
    for name in "abc":
        blank_plots.photo(f"{name}.jpg", [(100 + ord(name), 100, "cow")])
    count(blank_plots, "--survey", blank_plots.folder / "survey.promview", "--no-learning")
    out = export(blank_plots, "--formats")
    assert sum(bool(row["flight"]) for row in rows(out / "photos.csv")) == 2
    assert rows(out / "totals.csv")[0]["plots"] == "4"
