import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import promview
from promview.models.cards.catalogue import open_counter
from promview.photos.placing.poses import Pose
from promview.survey.counting import runs
from promview.survey.counting.jobs import count_photo, count_survey
from promview.survey.files import relinking
from promview.survey.files.merging import merge
from promview.survey.files.opening import copy_survey, open_survey, snapshot
from promview.survey.files.restoring import restore
from promview.survey.store.database import DamagedSurveyError


def first(survey):
    return survey.photos.page(0, 1)[0].id


def test_only_the_store_holds_sql_or_the_connection():
    package = Path(promview.__file__).parent
    sql = re.compile(r"\b(SELECT .*FROM|INSERT .*INTO|UPDATE \w+ SET|PRAGMA|IS NULL)\b|\._db\b")
    users = {p.parent for p in package.rglob("*.py") if sql.search(p.read_text(encoding="utf-8"))}
    assert users == {package / "survey" / "store"}


def test_a_decision_is_flushed_past_the_drives_cache(survey):
    pragmas = [
        survey.store._db.execute(f"PRAGMA {p}").fetchone() for p in ("fullfsync", "synchronous")
    ]
    assert pragmas == [(1,), (3,)]


@pytest.mark.parametrize(
    "statement",
    [
        "REPLACE INTO results SELECT photo, run, '{}', proposal, density FROM results",
        "REPLACE INTO results (rowid, photo, run, masses, proposal, density)"
        " VALUES (1, 'x', 'y', '{}', x'00', x'00')",
        "UPDATE results SET masses = '{}'",
        "DELETE FROM results",
        "REPLACE INTO log SELECT position, 1, step, at, 'x', action, photo, body, '', '' FROM log",
        "REPLACE INTO log SELECT NULL, id, step, at, 'x', action, photo, body, '', '' FROM log",
    ],
)
def test_results_and_the_log_cannot_be_replaced(survey, statement):
    with (
        closing(sqlite3.connect(survey.path)) as connection,
        pytest.raises(sqlite3.IntegrityError, match=r"immutable|append-only"),
    ):
        connection.execute(statement)


def test_a_changed_photo_is_counted_again_by_the_same_run(survey, plots):
    run, last = survey.run().id, survey.store.results.last
    (plots.folder / "north/c.jpg").write_bytes((plots.folder / "a.jpg").read_bytes() + b"new")
    assert relinking.rescan(survey) == {"changed": 1}
    count_survey(survey)
    assert {photo.run for photo in survey.photos} == {run}
    assert survey.store.results.last > last  # which is how backups know


def test_descriptions_are_stored_with_a_result_and_merged_with_it(plots, tmp_path):
    copy = tmp_path / "copy.promview"
    with open_survey(plots.folder) as ours:
        copy_survey(ours.path, copy)
        with open_survey(copy) as theirs:
            counter = open_counter(plots.choice())
            outcome = count_photo(counter, plots.folder, runs.jobs(theirs, again=True)[0])
            outcome = replace(outcome, result=replace(outcome.result, candidates=b"described"))
            runs.store(theirs, runs.begin_run(theirs, plots.choice(), counter.card), outcome)
        merge(ours, copy)
        assert ours.store.results.candidates(first(ours)) == b"described"


def test_refits_do_not_pile_up_and_go_with_their_result(survey, plots):
    results, photo = survey.store.results, first(survey)
    frozen, sizes = results.get(photo), []
    results.put_candidates(photo, b"described")
    for number in range(30):
        with survey.step():
            results.put_refit(photo, (f"lesson {number}", refit := bytes([number]) * 20_000))
        sizes.append(survey.path.stat().st_size)
    assert sizes[-1] == sizes[1]
    assert results.refit(photo) == refit and results.get(photo) == frozen
    count_survey(survey, plots.choice())
    assert results.refit(photo) is results.candidates(photo) is None


def test_footprints_last_until_a_photo_becomes_another_picture(survey, plots):
    a, b = (photo.id for photo in survey.photos.page(0, 2))
    pose = Pose(plots.size, [[40, 0, 0], [0, -40, 0], [0, 0, 1]], (0, 0, 30), origin=(10, 55))
    with survey.step():
        survey.store.footprints.add(survey.store.footprints.rows("1", {a: pose, b: pose}))
    count_survey(survey, plots.choice())
    with snapshot(survey.path) as copy:
        assert copy.store.footprints.pose(b) == pose and copy.photos[a].count + copy.photos[
            b
        ].count in (2, 3)
    plots.photo("b.jpg", [])
    relinking.rescan(survey)
    assert survey.store.footprints.flights() == {a: "1"}


@pytest.mark.parametrize("garbage", [b"\xff", b"{"])
def test_a_file_whose_id_is_garbled_is_called_damaged_and_restored(survey, garbage):
    survey.close()
    stored = f'id"{survey.id}"'.encode()
    survey.path.write_bytes(survey.path.read_bytes().replace(stored, b"id" + garbage * 18))
    with pytest.raises(DamagedSurveyError):
        open_survey(survey.path)
    restore(survey.path)
    with open_survey(survey.path) as restored:
        assert (restored.id, restored.sums()["bull"]) == (survey.id, (1, 1))
