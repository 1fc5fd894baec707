import json

import pytest

from promview.errors import PromviewError
from promview.exchange.labels import importing
from promview.exchange.labels.reading import read_labels
from promview.exchange.labels.writing import write_dots
from promview.geometry import Area
from promview.survey.files.opening import create_survey
from promview.survey.review import decide
from promview.survey.review.decisions import ImportLabels
from promview.survey.teaching import training_set


def import_into(survey, sources, **choices):
    ready = importing.prepare(sources, survey)
    return importing.import_into(survey, ready, importing.Choices(**choices))


def dots_of(survey):
    names = survey.class_table.names()
    return {
        photo.path: sorted((names[d.class_id], d.x, d.y) for d in survey.state(photo.id).dots.all())
        for photo in survey.photos
    }


@pytest.mark.parametrize("suffix", [".csv", ".pnt", ".json"])
def test_dots_come_back_exactly_in_every_orientation(tmp_path, marked_photo, suffix):
    folder = tmp_path / "photos"
    for orientation in range(1, 9):
        marked_photo(folder / f"plot {orientation % 2}" / f"é{orientation // 2}.jpg", orientation)
    marked_photo(folder / "-empty.jpg")
    out = folder / f"dots{suffix}"
    with create_survey(folder, tmp_path / "first.promview") as first:
        classes = [decide.define_class(first, name) for name in ("=Pâquerette, blanche", "花")]
        for photo in first.photos:
            marks = [(12.3, 0.1 + photo.position, classes[0]), (0, 59.99, classes[1])]
            decide.review_photo(first, photo.id, [] if "empty" in photo.path else marks)
        expected = dots_of(first)
        write_dots(first, out)
    with create_survey(folder, tmp_path / "second.promview") as second:
        assert import_into(second, [out]) == []
        assert dots_of(second) == expected
        assert {photo.status for photo in second.photos} == {"fully reviewed"}
        write_dots(second, folder / f"again{suffix}")
    assert (folder / f"again{suffix}").read_bytes() == out.read_bytes()


@pytest.mark.parametrize("home", ["photos", "photos/north", "elsewhere"])
def test_dotdotgoose_gets_a_file_for_each_folder(tmp_path, marked_photo, home):
    folder, names = tmp_path / "photos", ("a.jpg", "north/a.jpg", "north/up/a.jpg")
    for name in names:
        marked_photo(folder / name)
    base = folder if "photos" in home else tmp_path / home
    with create_survey(folder, tmp_path / "first.promview") as survey:
        seal = decide.define_class(survey, "seal")
        for photo in survey.photos:
            decide.review_photo(survey, photo.id, [(photo.position, 5, seal)])
        write_dots(survey, tmp_path / home / "d.pnt")
        for name in names:
            assert list(
                json.loads((base / name).with_name("d.pnt").read_text("utf-8"))["points"]
            ) == ["a.jpg"]
        with create_survey(folder, tmp_path / "second.promview") as second:
            import_into(second, [tmp_path / home / "d.pnt"])
            assert dots_of(second) == dots_of(survey)
        (base / "north/up/d.pnt").write_text("by hand")
        with pytest.raises(PromviewError, match="will not be replaced"):
            write_dots(survey, tmp_path / home / "d.pnt", agreed=True)


def test_dotdotgoose_gets_stored_pixels(tmp_path, marked_photo):
    upright, _ = marked_photo(tmp_path / "a.jpg", 6)
    with create_survey(tmp_path, tmp_path / "s.promview") as survey:
        seal = decide.define_class(survey, "seal", "#0a0b0c")
        decide.add_dot(survey, survey.photos.page(0, 1)[0].id, *upright, seal)
        write_dots(survey, tmp_path / "dots.pnt")
    content = json.loads((tmp_path / "dots.pnt").read_text("utf-8"))
    assert content["points"] == {"a.jpg": {"seal": [{"x": 20.5, "y": 10.5}]}}
    assert content["colors"] == {"seal": [10, 11, 12]}


@pytest.fixture
def labels(plots):
    path = plots.root / "mine.csv"
    path.write_text("image,class,x1,y1,x2,y2\na.jpg,PUP,52,52,72,72\na.jpg,gull,5,200,15,240\n")
    return path


def test_complete_labels_replace_dots_and_one_undo_takes_them_back(survey, labels):
    before = dots_of(survey)
    import_into(survey, [labels], all_classes=True)
    assert dots_of(survey) == before | {"a.jpg": [("gull", 10, 220), ("pup", 62, 62)]}
    assert [photo.status for photo in survey.photos] == ["fully reviewed", *["unreviewed"] * 2]
    assert training_set.object_sizes(survey) == {"pup": 20, "gull": 20}
    assert next(survey.log.live(ImportLabels)).body["files"] == ["mine.csv"]
    decide.undo(survey)
    assert dots_of(survey) == before


def vouched(survey, position=0):
    tallies = survey.tallies(survey.photos.page(position, 1)[0].id)
    return {kind: tally.count for kind, tally in tallies.items() if tally.vouched}


def test_complete_labels_speak_only_of_their_own_classes(survey, labels):
    decide.define_class(survey, "skua")
    assert "not reviewed: bull, cow, skua" in import_into(survey, [labels])[0]
    assert vouched(survey) == {"pup": 1, "gull": 1}
    # The label took the place of the model's dot on its own object, and of no other cow's.
    assert [name for name, _, _ in dots_of(survey)["a.jpg"]] == ["cow", "gull", "pup"]
    labels.write_text("image,class,x,y\na.jpg,skua,300,300\n")
    import_into(survey, [labels])  # which goes against no review
    assert vouched(survey) == {"pup": 1, "gull": 1, "skua": 1}


def test_labels_do_not_replace_a_dropped_classes_dots_unasked(survey, labels):
    gull = decide.define_class(survey, "gull")
    decide.add_dot(survey, survey.photos.page(0, 1)[0].id, 300, 300, gull)
    decide.drop_class(survey, gull)
    with pytest.raises(PromviewError, match="--replace"):
        import_into(survey, [labels])


def test_a_declared_class_without_labels_is_absent(survey, plots):
    (plots.root / "classes.txt").write_text("pup\ncow\n")
    (plots.root / "a.txt").write_text("0 0.9 0.9 0.01 0.01\n")
    import_into(survey, [plots.root / "a.txt"])
    assert vouched(survey) == {"pup": 1, "cow": 0}


@pytest.mark.parametrize("suffix", [".csv", ".pnt", ".json"])
def test_zeros_and_empty_counts_come_back_as_they_were(survey, plots, suffix):
    first, second, _ = (photo.id for photo in survey.photos)
    with survey.step():
        decide.review_photo(survey, first, [(9, 9, "pup")])
        gull = decide.define_class(survey, "gull | tern")
        decide.review_photo(survey, second, [(9, 9, gull)])
    expected = dots_of(survey), vouched(survey, 0), vouched(survey, 1)
    assert expected[1] == {"bull": 0, "cow": 0, "pup": 1}
    write_dots(survey, out := plots.folder / f"dots{suffix}")
    decide.undo(survey)
    import_into(survey, [out])
    assert (dots_of(survey), vouched(survey, 0), vouched(survey, 1)) == expected


def test_photos_without_rows_are_emptied_only_on_request(survey, labels):
    import_into(survey, [labels], unnamed=True, all_classes=True)
    assert [photo.count for photo in survey.photos] == [2, 0, 0]


def test_partial_labels_take_over_the_dots_on_their_objects(survey, labels):
    for _ in range(2):
        import_into(survey, [labels], complete=False)
        assert [name for name, _, _ in dots_of(survey)["a.jpg"]] == ["cow", "gull", "pup", "pup"]
    assert survey.photos.page(0, 1)[0].status == "partly reviewed"


def test_a_partial_import_is_one_decision_for_each_photo(survey, labels):
    import_into(survey, [labels], complete=False)
    assert [entry.action for entry in survey.log.entries() if entry.photo] == ["import"]


def test_only_dots_inside_the_frame_go_in_or_out(survey, plots, labels):
    decide.set_frame(survey, None, Area.rectangle(30, 30, 150, 150))
    assert import_into(survey, [labels], all_classes=True) == [
        "Labels outside the count frame were left out: 1.",
        "Photos that no label names were not changed: 2.",
    ]
    write_dots(survey, plots.folder / "labels.csv")
    assert [photo.classes for photo in read_labels(plots.folder)] == [("pup",), ("bull",), ()]


@pytest.mark.parametrize("name", ["dots.csv", "dots.json"])
def test_a_models_unchecked_dots_do_not_pass_for_labels_unnoticed(survey, plots, caplog, name):
    decide.review_photo(survey, survey.photos.page(0, 1)[0].id)
    write_dots(survey, plots.folder / name)
    read_labels(plots.folder)
    assert "nobody checked, which are now taken as true: 2." in caplog.text


def test_a_broken_file_leaves_the_survey_untouched(survey, labels):
    head = survey.log.head
    labels.write_text(labels.read_text() + "b.jpg,cow,1,2,three,4\n")
    with pytest.raises(PromviewError, match="line 4"):
        import_into(survey, [labels])
    assert (survey.log.head, len(survey.classes)) == (head, 3)
