"""No zero that nobody counted, nothing twice, and no total across visits, through the commands."""

import io
import json
import shutil
import zipfile
from itertools import count

import numpy as np
import pandas as pd
import pypdf
import pytest
import rasterio
from PIL import Image

from promview import api
from promview.cli import main
from promview.geometry import Area
from promview.survey.details import overlaps
from promview.survey.details.fields import AREA, set_details
from promview.survey.details.folder_names import use_folder_names
from promview.survey.files.opening import open_survey
from promview.survey.files.photo_files import describe
from promview.survey.files.relinking import relink, rescan
from promview.survey.review import decide


def run(*words):
    return main([str(word) for word in words])


def ids(survey):
    return {photo.path: photo.id for photo in survey.photos}


@pytest.fixture
def counts(plots):
    """Counts into the folder's survey, and gives each photo's counts by class."""

    def counts(*more, folder=plots.folder, maps="maps", status=0):
        out, kept = plots.root / "counts.csv", ("--survey", plots.folder / "survey.promview")
        assert (
            run("count", folder, "--out", out, "--densities", plots.root / maps, *kept, *more)
            == status
        )
        table = pd.read_csv(out, dtype=str, keep_default_na=False)
        return table.groupby("image")["count"].agg(",".join).to_dict()

    return counts


@pytest.fixture
def export(plots):
    """Exports and verifies, and gives a reader of the tables."""
    numbers = count()

    def export(*options):
        out = plots.root / f"export {next(numbers)}"
        assert run("export", plots.folder, "--out", out, *(options or ["--formats"])) == 0
        assert run("verify", out, "--photos", plots.folder) == 0

        def read(name, *columns, **where):
            if not columns:
                return (out / name).read_bytes()
            table = pd.read_csv(out / name, dtype=str, keep_default_na=False)
            table = table.rename(columns={"class": "kind"})
            for column, value in where.items():
                table = table[table[column] == value]
            return table[list(columns)].to_numpy().tolist()

        return read

    return export


def report_text(read):
    pages = pypdf.PdfReader(io.BytesIO(read("report.pdf"))).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def review(plots, *names):
    with open_survey(plots.folder) as survey:
        for name in names:
            decide.review_photo(survey, ids(survey)[name])


def test_a_class_added_after_review_has_no_count_anywhere(plots, counts, export):
    counts()
    review(plots, "a.jpg", "b.jpg", "north/c.jpg")
    with open_survey(plots.folder) as survey:
        decide.define_class(survey, "gull", scientific_name="Larus argentatus")
        decide.define_class(survey, "skua", scientific_name="Stercorarius skua")
        set_details(survey, {None: {"visit": "2026-06-21"}})
        decide.add_dot(survey, ids(survey)["b.jpg"], 30, 30, "gull")
    read = export("--formats", "report", "workbook", "darwin-core", "images")
    assert read("counts.csv", "count", "count_high", "status", kind="gull") == [
        ["", "", "uncounted"],
        ["1", "", "partly reviewed"],
        ["", "", "uncounted"],
    ]
    assert read("counts.csv", "interval_basis", kind="cow") == [["full review"]] * 3
    assert read("counts_wide.csv", "skua") == [[""]] * 3
    assert read("totals.csv", "count", "photos", "uncounted", "basis", grouping="survey")[1:] == [
        ["3", "3", "0", "fully reviewed"],
        ["1", "3", "0", "fully reviewed"],
        ["1", "1", "2", ""],
        ["", "0", "3", ""],
    ]
    archive = zipfile.ZipFile(io.BytesIO(read("darwin-core.zip")))
    assert archive.read("occurrence.txt").decode().count("promview:") == 2  # one line's two ids
    assert "looked for skua in 3 photos" in report_text(read)
    found = api.read_survey(plots.folder)
    assert (found.totals["gull"], found.totals["skua"], found.uncounted["gull"]) == (1, None, 2)


def test_a_recount_finds_a_class_that_the_review_did_not_look_for(plots, counts, export):
    counts()
    with open_survey(plots.folder) as survey:
        a = ids(survey)["a.jpg"]
        (false,) = (dot for dot in survey.state(a).dots.all() if dot.class_id == "pup")
        decide.remove_dot(survey, a, false.id)
        decide.review_photo(survey, a)
    plots.classes = ("cow", "gull")
    seen = [(60, 60, "gull"), (200, 80, "gull"), (100, 250, "gull"), (350, 50, "cow")]
    for name in "a.jpg", "b.jpg", "north/c.jpg":
        plots.density(name, seen, "later")
    counts(maps="later")
    # The first gull stands on a cow that the reviewer confirmed.
    assert export()("counts.csv", "kind", "count", "status", image="a.jpg")[-2:] == [
        ["cow", "2", "partly reviewed"],
        ["gull", "2", "partly reviewed"],
    ]


def test_a_photo_that_the_frame_does_not_fit_has_no_count_until_it_gets_one(plots, counts, export):
    for name, plots.size in ("small.jpg", (160, 120)), ("tall.jpg", (320, 400)):
        plots.photo(name, [(100, 100, "cow")])
    found = counts("--frame", "180,40,200,260", status=1)
    assert (found["a.jpg"], found["small.jpg"], found["tall.jpg"]) == ("0,1,1", ",,", ",,")
    with open_survey(plots.folder) as survey:
        set_details(survey, {None: {AREA: "1"}})
        decide.set_frame(survey, ids(survey)["tall.jpg"], Area.rectangle(-200, 0, 400, 200))
        decide.exclude(survey, ids(survey)["b.jpg"], Area.rectangle(0, 0, 400, 320), "fog")
    read = export()
    assert read("photos.csv", "count", "area_m2", image="tall.jpg") == [["1", "0.5"]]
    assert read("photos.csv", "count", image="b.jpg") == [[""]]
    assert "frame does not fit" in read("photos.csv", "reason", image="small.jpg")[0][0]


def test_a_drawn_frame_is_for_photos_of_its_size(plots, counts):
    plots.size = 800, 640
    plots.photo("large.jpg", [(100, 100, "cow"), (500, 500, "cow")])
    counts()
    with open_survey(plots.folder) as survey:
        decide.set_frame(survey, None, Area.rectangle(0, 0, 150, 150), (400, 320))
    assert counts(status=1)["large.jpg"] == ",,"
    with open_survey(plots.folder) as survey:
        decide.set_frame(survey, None, Area.rectangle(0, 0, 300, 300), (800, 640))
    assert [counts()[name] for name in ("a.jpg", "large.jpg")] == ["0,1,0"] * 2


def test_a_frame_that_overhangs_every_photo_still_counts(counts):
    assert counts("--frame", "150,0,9000,9000")["a.jpg"] == "0,1,1"


@pytest.mark.parametrize("has_survey", [False, True])
def test_a_refused_count_changes_nothing(plots, counts, own_home, has_survey):
    if has_survey:
        counts()
        plots.photo("new.jpg", [])
    shutil.copytree(plots.root / "maps", plots.root / "twins")
    (plots.root / "twins/classes.txt").write_text("cow\nCow\npup")

    def everything():
        files = (*plots.root.rglob("*"), *own_home.rglob("*.*"))
        return {path: path.is_dir() or path.read_bytes() for path in files}

    before, start = everything(), ("count", plots.folder, "--survey", plots.folder, "--out")
    for words in [
        ("--densities", plots.root / "maps", "--frame", "700,700,360,360"),
        ("--densities", plots.root / "twins", "--frame", "0,0,100,100"),
        *([] if has_survey else [()]),
    ]:
        assert run(*start, plots.root / "new/c.csv", *words) == 2
        assert everything() == before


def test_without_a_model_that_fits_count_stops_and_asks_for_examples(plots, capsys):
    assert run("count", plots.folder, "--out", plots.root / "c.csv") == 2
    assert "--examples FILE" in capsys.readouterr().err
    with pytest.raises(api.PromviewError, match="No model here fits"):
        api.count_photo(plots.folder / "a.jpg")


def test_count_takes_the_model_that_fits(shared_data, tmp_path):
    for photo in sorted((shared_data / "seals/test").glob("*.jpg"))[:3]:
        shutil.copy(photo, tmp_path)
    assert run("count", tmp_path, "--out", tmp_path / "c.csv") == 0
    assert set(pd.read_csv(tmp_path / "c.csv")["model"]) == {"seals"}


def test_a_photo_that_nobody_counted_is_uncounted(plots, export):
    (plots.root / "labels.csv").write_text("image,x,y,class\na.jpg,5,5,pup\n")
    assert run("import", plots.folder, plots.root / "labels.csv") == 0
    (plots.root / "labels.csv").write_text("image,x,y,class\nb.jpg,5,5,pup\n")
    assert run("import", plots.folder, plots.root / "labels.csv", "--partial") == 0
    read = export()
    assert read("photos.csv", "status") == [["fully reviewed"], ["uncounted"], ["uncounted"]]
    assert api.read_survey(plots.folder).totals == {"pup": 1}


def test_identical_files_count_once_and_the_reviewed_one_is_kept(plots, counts, export, capsys):
    shutil.copy(plots.folder / "b.jpg", plots.folder / "z.jpg")
    shutil.copy(plots.root / "maps/b.npy", plots.root / "maps/z.npy")
    assert [counts()[name] for name in ("b.jpg", "z.jpg")] == ["1,1,0", ",,"]
    said = capsys.readouterr()
    assert "bull 1, cow 3" in said.out and "z.jpg. The same file as b.jpg" in said.err
    review(plots, "z.jpg")
    assert export()("photos.csv", "excluded", image="b.jpg") == [["The same file as z.jpg"]]
    blurred = export("--coordinates", "1km", "--formats")
    assert blurred("photos.csv", "excluded")[1] == ["The same file as [photo 4]"]
    with open_survey(plots.folder) as survey:
        decide.review_photo(survey, ids(survey)["b.jpg"], [(9, 9, "pup")])
        # Two reviews differ, so a person chooses.
        assert overlaps.notes(survey)[0].endswith("until you leave it out: b.jpg, z.jpg.")


@pytest.mark.parametrize("reviewed", [False, True])
@pytest.mark.parametrize("name", ["again.jpg", "a.png"])
def test_a_photo_saved_under_a_new_name_counts_once(plots, counts, export, reviewed, name):
    counts()
    if reviewed:
        with open_survey(plots.folder) as survey:
            decide.add_dot(survey, ids(survey)["a.jpg"], 20, 300, "bull")
    Image.open(plots.folder / "a.jpg").save(plots.folder / name, quality=60)
    (plots.folder / "a.jpg").unlink()
    shutil.copy(plots.root / "maps/a.npy", plots.root / "maps/again.npy")
    assert counts() == {name: f"{reviewed:d},2,1", "b.jpg": "1,1,0", "north/c.jpg": "0,0,0"}
    export()


def test_a_deleted_photo_leaves_the_totals_unless_it_was_reviewed(plots, counts, export):
    counts()
    review(plots, "a.jpg")
    (plots.folder / "a.jpg").unlink()
    (plots.folder / "b.jpg").unlink()
    read = export("--formats", "report")
    assert read("photos.csv", "file", "count", "reason")[:2] == [
        ["missing", "3", ""],
        ["missing", "", "The file is missing."],
    ]
    assert read("totals.csv", "count", "uncounted", grouping="survey", kind="cow") == [["2", "1"]]
    assert "files are missing: 1, such as a.jpg" in report_text(read)
    assert counts()["b.jpg"] == ",,"


def test_a_photo_may_take_the_name_of_one_that_was_deleted(plots, counts, export):
    counts()
    (plots.folder / "b.jpg").replace(plots.folder / "a.jpg")
    assert export()("counts_wide.csv", "total", image="a.jpg") == [["2"]]


def test_an_export_says_what_was_added_or_altered_since(plots, counts, export, capsys):
    counts()
    review(plots, "a.jpg", "b.jpg", "north/c.jpg")
    plots.photo("south/d.jpg", [])
    plots.photo("b.jpg", [(50, 50, "pup")])
    before = (plots.folder / "survey.promview").read_bytes()
    read = export("--formats", "report")
    assert read("totals.csv", "count", "uncounted", grouping="survey", kind="cow") == [["2", "2"]]
    assert read("totals.csv", "count", "uncounted", group="south", kind="cow") == [["", "1"]]
    assert "in no total: 2" in capsys.readouterr().err
    assert api.read_survey(plots.folder).uncounted["cow"] == 2
    assert (plots.folder / "survey.promview").read_bytes() == before


@pytest.mark.parametrize("by_rule", [True, False])
def test_a_later_visits_folders_are_named_and_never_added(plots, counts, export, capsys, by_rule):
    shutil.rmtree(plots.folder)
    plots.photo("A/May/1.jpg", [(50, 50, "pup")])
    counts()
    with open_survey(plots.folder) as survey:
        if by_rule:
            use_folder_names(survey, ["plot", "visit"])
        else:
            set_details(survey, {ids(survey)["A/May/1.jpg"]: {"plot": "A", "visit": "May"}})
    plots.photo("A/June/1.jpg", [(50, 50, "pup"), (150, 50, "pup")])
    plots.photo("B/June/1.jpg", [(90, 90, "pup")])
    counts()
    assert "May: bull 0, cow 0, pup 1; June: bull 0, cow 0, pup 3" in capsys.readouterr().out
    totals = export()("totals.csv", "visit", "count", grouping="survey", kind="pup")
    assert totals == [["May", "1"], ["June", "3"]]
    found = api.read_survey(plots.folder)
    assert (found.totals["pup"], found.visits["June"]["pup"]) == (None, 3)


def test_a_survey_keeps_its_folder(plots, counts):
    counts()
    assert counts(folder=plots.folder / "north") == {"north/c.jpg": "0,0,0"}
    counts(folder=plots.root, status=2)
    counts(folder=shutil.copytree(plots.folder, plots.root / "copy"), status=2)
    with open_survey(plots.folder) as survey:
        assert not relink(survey, plots.folder / "north")
        assert (survey.folder, len(survey.photos)) == (plots.folder, 3)


def test_a_copied_survey_uses_the_folder_that_it_lies_in(plots, counts):
    plots.photo("z.jpg", [(50, 50, "pup")])
    counts()
    copy = shutil.copytree(plots.folder, plots.root / "copy")
    for name in "a.jpg", "b.jpg", "north/c.jpg":
        (copy / name).unlink()
    assert api.read_survey(copy).totals == {"bull": 0, "cow": 0, "pup": 1}


def test_count_beside_a_reviewed_survey_says_so(plots, counts, capsys):
    counts()
    review(plots, "a.jpg")
    run("count", plots.folder, "--out", plots.root / "c.csv", "--densities", plots.root / "maps")
    assert "survey.promview has 1 reviewed photo" in capsys.readouterr().err


def test_naming_the_model_again_keeps_the_object_size(plots, counts):
    counts("--object-size", 33)
    counts()
    with open_survey(plots.folder) as survey:
        assert [run.choice.object_size for run in survey.runs()] == [33]


def test_a_new_mask_or_world_file_is_noticed(tmp_path):
    Image.new("RGB", (64, 64), "green").save(tmp_path / "map.png")
    (tmp_path / "map.prj").write_text(rasterio.CRS.from_epsg(32633).to_wkt())
    (tmp_path / "map.pgw").write_text("1\n0\n0\n-1\n500000\n5000000\n")
    with open_survey(tmp_path) as survey:
        (photo,) = survey.photos
        describe(survey, photo.id)
        assert not rescan(survey)
        (tmp_path / "map.pgw").write_text("2\n0\n0\n-2\n500000\n5000000\n")
        assert rescan(survey) == {"remapped": 1}
        assert survey.photos[photo.id].georeference.square_metres(
            Area.rectangle(0, 0, 64, 64)
        ) == pytest.approx(128**2, rel=0.01)
        with rasterio.open(
            tmp_path / "map.png.msk", "w", "GTiff", 64, 64, 1, dtype="uint8"
        ) as mask:
            mask.write(np.tile(np.repeat([0, 255], 32), (1, 64, 1)).astype(np.uint8))
            mask.update_tags(**{f"INTERNAL_MASK_FLAGS_{band}": "2" for band in (1, 2, 3)})
        assert rescan(survey) == {"remapped": 1} and not rescan(survey)
        assert survey.photos.coverage(photo.id).share.mean() == pytest.approx(0.5, abs=0.02)


def test_a_photo_outside_the_frame_is_not_scored_or_taught_as_empty(plots, capsys):
    plots.size = 160, 120
    plots.photo("small.jpg", [(100, 100, "cow")])
    (plots.folder / "labels.csv").write_text("image,x,y,class\nb.jpg,250,200,cow")
    options = "--densities", plots.root / "maps", "--json", "--frame", "180,0,200,300"
    assert run("evaluate", plots.folder, *options) == 1
    assert list(json.loads(capsys.readouterr().out)["failed"]) == ["small.jpg"]
    assert run("train", plots.folder, "--out", plots.root / "m", "--frame", "900,900,9,9") == 2
    assert not (plots.root / "m").exists()


def test_a_reviewed_photo_saved_at_another_size_is_never_counted_twice(plots, counts):
    counts()
    review(plots, "a.jpg")
    Image.open(plots.folder / "a.jpg").resize((200, 160)).save(plots.folder / "half.jpg")
    (plots.folder / "a.jpg").unlink()
    assert counts() == {"half.jpg": ",,", "b.jpg": "1,1,0", "north/c.jpg": "0,0,0"}
    assert api.read_survey(plots.folder).uncounted["cow"] == 1
