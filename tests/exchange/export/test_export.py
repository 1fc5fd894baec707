import hashlib
import shutil
from collections import Counter

import pytest

from promview.errors import PromviewError
from promview.exchange.export.export import export_survey
from promview.exchange.export.options import ExportOptions
from promview.exchange.tables.counts import write_counts
from promview.exchange.verify.verify import verify_export
from promview.photos.finding import find_photos
from promview.survey.details import placing
from promview.survey.details.fields import set_details
from promview.survey.files.opening import open_survey
from promview.survey.review import decide

TABLES_ONLY = ExportOptions(frozenset())


def test_the_tables_tell_one_story(field_survey, export):
    out = export(field_survey)
    wide = {row["image"]: row for row in out.rows("counts_wide.csv")}
    assert {name: [row[c] for c in ("bull", "cow", "pup")] for name, row in wide.items()} == {
        "a.jpg": ["1", "1", "2"],
        "b.jpg": ["1", "0", "0"],
        "broken.jpg": ["", "", ""],
        "map.tif": ["0", "1", "0"],
        "north/c.jpg": ["0", "0", "0"],
    }
    assert (wide["a.jpg"]["pup per m2"], wide["a.jpg"]["Tide"]) == ("0.04", "low")
    counts = {(r["image"], r["class"]): int(r["count"] or 0) for r in out.rows("counts.csv")}
    assert Counter((r["image"], r["class"]) for r in out.rows("dots.csv")) == Counter(counts)
    assert len(out.rows("model_dots.csv")) == 6
    whole = [row for row in out.rows("totals.csv") if row["grouping"] == "survey"]
    assert [(r["class"], r["count"], r["photos"], r["uncounted"]) for r in whole] == [
        (name, "2", "4", "1") for name in ("bull", "cow", "pup")
    ]


def test_counts_are_those_of_the_count_command(field_survey, export, tmp_path):
    out = export(field_survey)
    write_counts(field_survey, out.folder / "plain.csv")
    for exported, plain in zip(out.rows("counts.csv"), out.rows("plain.csv"), strict=True):
        assert list(exported.items())[: len(plain)] == list(plain.items())


def test_decisions_say_who_did_what_and_keep_what_was_undone(field_survey, export):
    rows = [r for r in export(field_survey).rows("decisions.csv") if r["image"] == "a.jpg"]
    assert [(r["who"], r["action"], r["before"], r["after"], r["in_force"]) for r in rows[:3]] == [
        ("Åsa", "relabel", "1 cow", "1 pup", "yes"),
        ("Åsa", "add", "", "1 bull", "yes"),
        ("Åsa", "add", "", "1 cow", "no"),
    ]


def test_the_manifest_holds_the_checksums_of_model_photos_and_files(field_survey, export):
    out = export(field_survey, "all")
    manifest = out.json("datapackage.json")
    assert manifest["promview"]["runs"][0]["model"]["checksum"] == field_survey.run().card.checksum
    files = {p.relative_to(out.folder).as_posix() for p in out.folder.rglob("*") if p.is_file()}
    assert files == {each["path"] for each in manifest["resources"]} | {"datapackage.json"}
    for each in manifest["resources"]:
        content = (out.folder / each["path"]).read_bytes()
        assert each["hash"] == f"sha256:{hashlib.sha256(content).hexdigest()}"
    original = (field_survey.folder / "a.jpg").read_bytes()
    assert out.rows("photos.csv")[0]["sha256"] == hashlib.sha256(original).hexdigest()


def test_repeat_visits_are_never_added_up(survey, export):
    visits = zip(survey.photos, ["2026-01-05", "2026-02-05", "2026-02-05"], strict=True)
    set_details(survey, {photo.id: {"plot": "1", "visit": day} for photo, day in visits})
    out = export(survey, "report")
    cows = [r for r in out.rows("totals.csv") if (r["grouping"], r["class"]) == ("survey", "cow")]
    assert [(r["visit"], r["count"]) for r in cows] == [("2026-01-05", "2"), ("2026-02-05", "1")]
    assert verify_export(out.folder).intact


def test_a_class_or_field_may_share_a_columns_name(survey, export):
    photo = survey.photos.page(0, 1)[0].id
    decide.add_dot(survey, photo, 10, 10, decide.define_class(survey, "Site"))
    set_details(survey, {photo: {"site": "north", "status": "wet", "cow": "mine"}})
    out = export(survey, "workbook")
    row = out.rows("counts_wide.csv")[0]
    assert (row["site"], row["Site (2)"], row["status (2)"]) == ("north", "1", "wet")
    assert (row["cow"], row["cow (2)"]) == ("2", "mine")
    assert verify_export(out.folder).intact


def test_a_survey_that_nothing_has_counted_exports_no_zeros(plots, export):
    with open_survey(plots.folder) as survey:
        out = export(survey, "report", "workbook", "geojson", "images")
    assert [row["total"] for row in out.rows("counts_wide.csv")] == ["", "", ""]
    assert verify_export(out.folder).intact


def test_an_export_replaces_nothing(survey, export, tmp_path):
    out = export(survey).folder
    (tmp_path / "file").write_text("mine")
    before = {path: path.read_bytes() for path in [*out.iterdir(), tmp_path / "file"]}
    for taken in (out, tmp_path / "file"):
        with pytest.raises(PromviewError, match="never replaces"):
            export_survey(survey, taken, TABLES_ONLY)
    assert {path: path.read_bytes() for path in [*out.iterdir(), tmp_path / "file"]} == before


def test_a_file_that_is_saved_there_meanwhile_is_not_replaced(survey, tmp_path):
    def progress(share, step):
        (tmp_path / "out" / "counts.csv").write_text("mine")

    with pytest.raises(PromviewError, match="never replaces"):
        export_survey(survey, tmp_path / "out", TABLES_ONLY, progress)
    assert [(p.name, p.read_text()) for p in (tmp_path / "out").iterdir()] == [
        ("counts.csv", "mine")
    ]


def test_two_exports_cannot_share_a_folder(survey, tmp_path):
    def progress(share, step):
        with pytest.raises(PromviewError, match="Another export"):
            export_survey(survey, tmp_path / "out", TABLES_ONLY)

    export_survey(survey, tmp_path / "out", TABLES_ONLY, progress)
    assert verify_export(tmp_path / "out").intact


def test_what_a_killed_export_left_is_no_photo_and_is_cleared_by_the_next(survey, tmp_path):
    before, out = find_photos(survey.folder), survey.folder / "killed"

    def progress(share, step):
        if share == 1:
            shutil.copytree(tmp_path / "out", out)

    export_survey(survey, tmp_path / "out", ExportOptions(frozenset({"images"})), progress)
    assert list(out.rglob("*.jpg")) and find_photos(survey.folder) == before
    export_survey(survey, out, TABLES_ONLY)
    assert not list(out.rglob("*.jpg")) and verify_export(out).intact


def test_an_empty_folder_will_do(survey, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "empty" / ".DS_Store").touch()
    export_survey(survey, tmp_path / "empty", TABLES_ONLY)
    assert verify_export(tmp_path / "empty").intact


@pytest.mark.parametrize("until", [0, 0.5, 0.7, 1])
@pytest.mark.parametrize("stop", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_export_that_stops_leaves_nothing(survey, tmp_path, until, stop):
    def progress(share, step):
        if share >= until:
            raise stop

    with pytest.raises((KeyboardInterrupt, PromviewError), match=r"^$|No space left"):
        export_survey(survey, tmp_path / "out", ExportOptions(frozenset({"workbook"})), progress)
    assert not (tmp_path / "out").exists()


def test_an_export_among_the_photos_adds_no_photos(survey):
    before = find_photos(survey.folder)
    export_survey(survey, survey.folder / "out", ExportOptions(frozenset({"images"})))
    assert find_photos(survey.folder) == before


def test_a_photo_that_is_gone_or_altered_gets_no_picture(survey, plots, export):
    (plots.folder / "a.jpg").unlink()
    plots.photo("b.jpg", [])
    out = export(survey, "images", "report")
    assert [path.name for path in (out.folder / "annotated").iterdir()] == ["north_c-dots.jpg"]
    assert "without an annotated image: 2" in out.notes[0]
    assert len(out.rows("dots.csv")) == 5


def test_ground_that_may_count_twice_is_pointed_out(survey, export):
    _, b, _ = (photo.id for photo in survey.photos)
    survey.set_setting(placing.PLACED, {"outing": [[b], []]})
    assert "may count twice: b.jpg" in export(survey).notes[0]
    decide.exclude(survey, b, None, "the same ground")
    assert export(survey).notes == ["Photos that are in no total: 1, such as b.jpg."]


def test_a_survey_whose_log_was_edited_is_refused(field_survey, export):
    field_survey.store._db.execute("DROP TRIGGER log_is_not_rewritten")
    field_survey.store._db.execute("UPDATE log SET who = 'someone' WHERE action = 'relabel'")
    with pytest.raises(PromviewError, match=r"log is damaged.*entry 2"):
        export(field_survey)
