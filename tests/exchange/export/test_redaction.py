import io
import json
import math
import re
import zipfile
from pathlib import Path

import frictionless
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader
from pyproj import Geod

from promview.exchange.export.redaction import Blur, Redaction
from promview.exchange.verify.verify import verify_export
from promview.geometry import Area
from promview.survey.counting.jobs import count_survey
from promview.survey.details.fields import set_details
from promview.survey.files.merging import merge
from promview.survey.files.opening import copy_survey, open_survey
from promview.survey.protection import BLUR_DEGREES
from promview.survey.review import decide
from promview.survey.reviewers import name_reviewer
from promview.survey.store.log import digest_of


def everything_in(folder):
    """All the text of every file, unpacked, and every picture."""
    texts, pictures = [], []
    for path in (path for path in folder.rglob("*") if path.is_file()):
        texts.append(path.relative_to(folder).as_posix())
        if path.suffix in (".xlsx", ".zip"):
            with zipfile.ZipFile(path) as archive:
                texts += [archive.read(name).decode() for name in archive.namelist()]
        elif path.suffix == ".pdf":
            report = PdfReader(path)
            texts += [str(report.metadata), *(page.extract_text() for page in report.pages)]
            streams = (s.get_object() for page in report.pages for s in _objects(page).values())
            pictures += [stream.get_data() for stream in streams]
        elif path.suffix == ".jpg":
            pictures.append(path.read_bytes())
        else:
            texts.append(path.read_text(encoding="utf-8"))
    return "\n".join(texts), [Image.open(io.BytesIO(each)) for each in pictures]


def _objects(page):
    return page["/Resources"].get("/XObject", {})


@pytest.mark.parametrize("coordinates", ["exact", "10km", "none"])
def test_a_sensitive_place_is_in_no_format(field_survey, export, coordinates):
    a, b, *_ = (photo.id for photo in field_survey.photos)
    set_details(
        field_survey, {a: {"Grid ref": "by the old pier", "Notes": "at 37.1131, -122.3308"}}
    )
    set_details(field_survey, {b: {"Easting": "559401", "site": "12.34", "plot": "56.78"}})
    decide.undo(field_survey)
    set_details(field_survey, {b: {"site": "12.34", "plot": "56.78"}})
    decide.exclude(field_survey, b, None, "Nest at 37°06'47\"N")
    out = export(field_survey, "all", coordinates=coordinates)
    text, pictures = everything_in(out.folder)
    text = re.sub(r"\d\d:\d\d:[\d.]+", "", text)  # a time's seconds can look like a latitude
    secrets = ["37.11", "122.33", "old pier", "559401", "06'47"]
    assert [each for each in secrets if each in text] == (secrets if coordinates == "exact" else [])
    assert ("37.15" in text) == (coordinates == "10km")
    assert (out.folder / "dots.geojson").exists() == (coordinates == "exact")
    assert len(pictures) == 6
    assert not any(picture.getexif() or "xmp" in picture.info for picture in pictures)
    assert verify_export(out.folder).intact


def test_coordinates_in_file_names_are_withheld_and_groups_stay_apart(blank_plots, export):
    for name in ("51.23456_-1.55612/a.jpg", "51.23999_-1.55001/a.jpg"):
        blank_plots.photo(name, [(50, 50, "cow")])
    with open_survey(blank_plots.folder) as survey:
        count_survey(survey, blank_plots.choice())
        set_details(survey, {None: {"site": "12.34", "plot": "56.78", "frame_area_m2": "0.0625"}})
        out = export(survey, "images", "report", coordinates="none")
    assert "51.23" not in everything_in(out.folder)[0]
    assert [row["area_m2"] for row in out.rows("photos.csv")] == ["0.0625", "0.0625"]
    assert len({row["group"] for row in out.rows("totals.csv") if row["grouping"] == "folder"}) == 2
    assert verify_export(out.folder).intact


def test_no_path_of_this_computer_is_in_any_format(field_survey, plots, export, tmp_path):
    (plots.root / "maps" / "b.npy").write_bytes(b"damaged")
    count_survey(field_survey, plots.choice())
    a, b, *_ = (photo.id for photo in field_survey.photos)
    field_survey.photos.update(b, error=f"Cannot read {plots.folder / 'b.jpg'}.")
    decide.exclude(field_survey, b, None, r"Copy of C:\Users\Jo Bloggs\cards\b.jpg")
    set_details(field_survey, {a: {"Source": f"{Path.home() / 'cards' / 'a.jpg'}"}})
    out = export(field_survey, "all")
    text = everything_in(out.folder)[0]
    for private in (tmp_path.name, tmp_path.parent.name, "Bloggs", str(Path.home() / "cards")):
        assert private not in text
    assert verify_export(out.folder).intact


PLACES = {
    "site": "su123456",
    "plot": "lat 43.467 lon 11.885",
    "visit": "May at Gull Rock",
    "N": "4346712",
    "Abbey Wood gate": "yes",
    "date": "by the third stile",
    "folder": "51°14'04\"N",
}


def test_typed_text_is_withheld_unless_ticked(field_survey, export):
    a, b, *_ = (photo.id for photo in field_survey.photos)
    set_details(field_survey, {a: PLACES, b: PLACES | {"site": "SU123456", "visit": "June"}})
    decide.exclude(field_survey, b, Area.rectangle(0, 0, 9, 9), "filled.count.soap")
    secrets = [*set(PLACES.values()) - {"yes"}, "Abbey", "soap", "Año", "north", "densities: maps"]
    out = export(field_survey, "all", coordinates="1km", title="Nest at 51.23, -1.55")
    text = everything_in(out.folder)[0].casefold()
    assert [each for each in (*secrets, "51.23,", "a.jpg") if each.casefold() in text] == []
    assert "title has figures" in out.notes[0]
    first, second, *_ = out.rows("photos.csv")
    assert (first["image"], first["site"]) == ("[photo 1]", second["site"])
    assert first["visit"] < second["visit"]
    assert (first["round"], second["round"], first["area_m2"]) == ("1", "2", "50.0")
    assert verify_export(out.folder, "", field_survey.folder).intact

    shown = ("field:N", "reasons", "site")
    out = export(field_survey, "report", coordinates="none", shown=shown, title="Winter 2026")
    text, pictures = everything_in(out.folder)
    assert {each for each in secrets if each in text} == {"su123456", "4346712", "soap", "Año"}
    assert "Also in [photo 1]" in text and "a.jpg" not in text
    assert "Winter 2026" in text
    assert not pictures
    assert verify_export(out.folder).intact


def test_a_protection_changes_no_number(field_survey, export, spot_checked):
    a, b, *_ = (photo.id for photo in field_survey.photos)
    set_details(field_survey, {a: {"plot": "1", "visit": "June"}, b: {"plot": "1", "visit": "May"}})
    spot_checked(field_survey, 1)

    def numbers(out):
        rows = (row for row in out.rows("totals.csv") if row["grouping"] != "Tide")
        return [{k: v for k, v in row.items() if k not in ("group", "visit")} for row in rows]

    exact, protected = export(field_survey), export(field_survey, coordinates="none")
    assert numbers(protected) == numbers(exact)
    assert verify_export(protected.folder).intact
    lines = (protected.folder / "log.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(line)["action"] for line in lines if "[withheld]" in line] == ["exclude"]


def test_no_hash_lets_a_guess_at_withheld_text_be_tested(field_survey, export):
    text = everything_in(export(field_survey, coordinates="none").folder)[0]
    for entry in field_survey.log.entries():
        assert entry.hash not in text
        assert entry.action not in ("details", "exclude") or digest_of(entry.body) not in text


@pytest.mark.parametrize(
    "folder",
    [
        "/home/jo/Field work/Gull Rock/",
        "/Volumes/Jo’s card/Gull Rock/",
        "~/Field work/Gull Rock/",
        "file:///media/jo/Gull Rock/",
        "C:\\Users\\Jo Bloggs\\Gull Rock\\",
        "D:/Jo Bloggs/Gull Rock/",
        "\\\\server\\Jo Bloggs\\Gull Rock\\",
    ],
)
def test_a_path_loses_its_folders_with_no_protection_too(survey, folder):
    shown = Redaction(survey).reason(f"Copy of {folder}z.jpg")
    assert re.fullmatch(r"Copy of (file://)?\[withheld 1\][\\/]z.jpg", shown)


def test_ordinary_text_is_left_alone(survey):
    redaction = Redaction(survey)
    for text in ("and/or 3/4/2026", "north / east / west", "https://example.org/a/b/c", "x/y/z"):
        assert redaction.reason(text) == text


@given(
    st.sampled_from(list(BLUR_DEGREES)),
    st.floats(-89, 89),
    st.floats(-178, 178),
    st.lists(st.tuples(st.floats(-1, 1), st.floats(-1, 1)), min_size=1, max_size=8),
)
def test_a_blurred_position_is_a_cells_middle_within_the_stated_distance(
    choice, north, east, steps
):
    blur, grid = Blur(choice), BLUR_DEGREES[choice]
    for up, across in steps:
        latitude, longitude = north + up * grid, east + across * grid
        shown = blur.position(latitude, longitude)
        assert all(math.isclose(x / grid % 1, 0.5, abs_tol=1e-6) or x == 90 for x in shown)
        metres = Geod(ellps="WGS84").inv(longitude, latitude, shown[1], shown[0])[2]
        assert metres <= blur.uncertainty


def test_a_site_on_a_grid_line_does_not_give_the_line_away():
    blur = Blur("10km")
    assert blur.position(51.1999, 0.9999) == blur.position(51.2001, 1.0001)


def test_the_login_name_is_never_logged_or_exported(plots, export, monkeypatch):
    monkeypatch.setenv("LOGNAME", "jbloggs")
    with open_survey(plots.folder) as survey:
        count_survey(survey, plots.choice())
        set_details(survey, {None: {"visit": "2026-01-20"}})
        decide.review_photo(survey, survey.photos.page(0, 1)[0].id)
        out = export(survey, "all")
    assert "jbloggs" not in everything_in(out.folder)[0]
    assert b"jbloggs" not in survey.path.read_bytes()
    assert verify_export(out.folder).intact
    assert frictionless.validate(out.folder / "datapackage.json").valid


def test_a_login_name_that_another_computer_logged_first_is_left_out(plots, export):
    with open_survey(plots.folder) as survey:
        survey.set_setting("reviewer", "Jo Bloggs")  # logs as 0.1.0 did where no name was given
        count_survey(survey, plots.choice())
        for photo, name in zip(survey.photos, ("Jo Bloggs", "A. Lind", "bo"), strict=True):
            survey.set_setting("reviewer", name)
            decide.review_photo(survey, photo.id)
        out = export(survey, "report", "workbook")
    assert "Bloggs" not in everything_in(out.folder)[0]
    assert [row["who"] for row in out.rows("decisions.csv")] == ["", "", "A. Lind", "bo"]
    assert verify_export(out.folder).intact


@pytest.mark.parametrize("login", ["bsmith", "b.smith", "B.Smith", "PC7\\Bo", "Jo Bloggs"])
def test_logins_are_left_out_of_a_merge_and_given_names_stay(survey, export, monkeypatch, login):
    monkeypatch.setenv("LOGNAME", "Jo Bloggs")
    photo, area = survey.photos.page(0, 1)[0].id, Area.rectangle(40, 40, 40, 40)
    copy_survey(survey.path, survey.folder / "theirs.promview")
    with open_survey(survey.folder / "theirs.promview") as theirs:
        theirs.set_setting("reviewer", login)  # logs as 0.1.0 did where no name was given
        decide.settle(theirs, photo, area, [(60, 60, "bull")])
        name_reviewer(theirs, "sam")
    name_reviewer(survey, "Åsa")
    decide.settle(survey, photo, area, [(60, 60, "pup")])
    assert login in merge(survey, theirs.path).disputes[0][1].note
    out = export(survey, "report", "workbook")
    text = everything_in(out.folder)[0]
    assert login not in text and json.dumps(login)[1:-1] not in text
    assert {row["who"] for row in out.rows("decisions.csv")} == {"", "sam", "Åsa"}
    assert verify_export(out.folder).intact
