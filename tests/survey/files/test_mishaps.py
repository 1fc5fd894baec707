"""What field life does to a survey's file."""

import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from promview.errors import PromviewError
from promview.files import data_folder
from promview.survey.counting import runs
from promview.survey.counting.jobs import count_survey
from promview.survey.files import backups
from promview.survey.files.lock import ReadOnlySurveyError
from promview.survey.files.opening import copy_survey, open_survey, place_for
from promview.survey.files.restoring import backup_sets_of, restore
from promview.survey.review import decide
from promview.survey.store.database import DamagedSurveyError


def dot(survey, times=1):
    photo = survey.photos.page(0, 1)[0].id
    for number in range(times):
        decide.add_dot(survey, photo, 20 + 3 * number, 300, "bull")


def bulls(survey):
    survey.refresh()
    return survey.sums()["bull"][0]


def backups_of(file):
    return backup_sets_of(file)[0].copies()


def lock_card(folder):
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o555)


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere the flag locks a folder")
def test_a_folder_that_windows_flags_as_read_only_holds_its_own_survey(plots):
    plots.folder.chmod(0o555)  # as Pictures and Documents are
    with open_survey(plots.folder) as survey:
        assert survey.path.parent == plots.folder


@pytest.mark.skipif(sys.platform == "win32", reason="there no flag locks a folder")
def test_a_read_only_card_is_surveyed_without_writing_to_it(plots):
    before = sorted(plots.folder.rglob("*"))
    lock_card(plots.folder)
    with open_survey(plots.folder) as survey:
        count_survey(survey, plots.choice())
        dot(survey)
    assert sorted(plots.folder.rglob("*")) == before

    # The card comes back under another drive letter, and another card takes its place.
    plots.folder.chmod(0o755)
    card = plots.folder.rename(plots.root / "E")
    plots.folder.mkdir()
    plots.photo("a.jpg", [])
    lock_card(card), lock_card(plots.folder)
    with open_survey(plots.folder) as other:
        assert len(other.photos) == 1
    with open_survey(card) as again:
        assert bulls(again) == 2 and again.folder == card


def test_a_survey_on_a_locked_card_goes_on_in_a_copy(survey, plots):
    survey.close()
    lock_card(plots.folder)
    with pytest.raises(ReadOnlySurveyError):
        open_survey(plots.folder)
    copy_survey(survey.path, place_for(plots.folder))
    with open_survey(plots.folder) as copy:
        dot(copy)
        assert bulls(copy) == 2 and copy.folder == plots.folder


def test_a_full_disk_refuses_the_decision_and_keeps_the_rest(survey):
    pages = survey.store._db.execute("PRAGMA page_count").fetchone()[0]
    survey.store._db.execute(f"PRAGMA max_page_count = {pages}")
    saved = 0
    with pytest.raises(PromviewError, match="disk is full"):
        for _ in range(100):
            dot(survey)
            saved += 1
    assert (
        bulls(survey) == 1 + saved == len(survey.state(survey.photos.page(0, 1)[0].id).dots.own) + 1
    )
    survey.store._db.execute("PRAGMA max_page_count = 100000")
    dot(survey)
    survey.close()
    with open_survey(survey.path) as again:
        assert bulls(again) == 2 + saved


def test_review_goes_on_when_backups_cannot_be_written(plots, caplog):
    (data_folder() / "backups").write_text("in the way")
    with open_survey(plots.folder) as survey:
        count_survey(survey, plots.choice())
        dot(survey)
        assert bulls(survey) == 2
    assert caplog.text.count("could not be backed up") == 1


def test_a_survey_opens_once_at_a_time(survey, plots):
    for path in survey.path, plots.folder:
        with pytest.raises(PromviewError, match="already open"):
            open_survey(path)
    with pytest.raises(PromviewError, match="already open"):
        restore(survey.path)
    dot(survey)
    survey.close()
    open_survey(plots.folder).close()


def test_a_newer_versions_file_is_neither_opened_nor_replaced(survey):
    survey.close()
    with closing(sqlite3.connect(survey.path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = survey.path.read_bytes()
    for attempt in open_survey, restore:
        with pytest.raises(PromviewError, match="newer promview"):
            attempt(survey.path)
    assert survey.path.read_bytes() == before


def test_a_colleagues_file_does_not_log_in_their_name(survey, monkeypatch):
    survey.set_setting("reviewer", "first reviewer")
    survey.close()
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("getpass.getuser", lambda: "second")
        with open_survey(survey.path) as theirs:
            assert theirs.reviewer == ""
    with open_survey(survey.path) as back:
        assert back.reviewer == "first reviewer"


def zero_page_with(content, text):
    start = content.index(text) // 4096 * 4096
    return content[:start] + bytes(4096) + content[start + 4096 :]


HARM = {
    "emptied": lambda content: b"",
    "header": lambda content: bytes(100) + content[100:],
    "cut": lambda content: content[: len(content) // 2],
    "log page": lambda content: zero_page_with(content, b'"nearby"'),
}


@pytest.fixture
def reviewed(survey):
    """The file of a survey with 30 more bulls than at its last backup, and its log's head."""
    survey.close()
    with open_survey(survey.path) as again:
        dot(again, 31)
        decide.undo(again)
        return again.path, again.log.head


@pytest.mark.parametrize("harm", HARM)
def test_a_damaged_file_is_restored_to_the_last_decision(reviewed, harm):
    file, head = reviewed
    file.write_bytes(damaged := HARM[harm](file.read_bytes()))
    with pytest.raises(DamagedSurveyError):
        open_survey(file)
    report = restore(file)
    assert (report.lost, report.to_count) == (0, 0) and "Every decision" in report.text()
    assert report.set_aside.read_bytes() == damaged
    with open_survey(file) as restored:
        assert bulls(restored) == 31
        assert list(restored.log.entries())[-1].previous == head


def test_backups_are_found_for_a_file_that_was_moved_and_then_wiped(reviewed, plots):
    file = plots.folder.rename(plots.root / "moved") / reviewed[0].name
    file.write_bytes(b"")
    restore(file)
    with open_survey(file) as restored:
        assert bulls(restored) == 31


def test_a_damaged_backup_is_passed_over_and_the_photos_are_counted_again(reviewed):
    file, _ = reviewed
    file.write_bytes(b"")
    *newer, from_before_counting = backups_of(file)
    shutil.copy(from_before_counting, keep := file.with_name("kept"))
    for backup in newer:
        backup.write_bytes(backup.read_bytes()[:9000])
    with closing(sqlite3.connect(keep)) as connection:
        uncounted = 3 - connection.execute("SELECT count(*) FROM results").fetchone()[0]
    assert restore(file).to_count == uncounted
    with open_survey(file) as restored:
        assert runs.unfinished(restored) == bool(uncounted)
        count_survey(restored)
        assert bulls(restored) == 31


def test_without_a_backup_what_can_be_read_is_saved_and_the_rest_is_named(reviewed):
    file, _ = reviewed
    shutil.rmtree(data_folder() / "backups")
    with closing(sqlite3.connect(file)) as connection:
        body = connection.execute("SELECT body FROM log WHERE position = 21").fetchone()[0].encode()
    start = body[:100]  # the rest may lie on another page
    content = file.read_bytes()
    file.write_bytes(content.replace(start, start.swapcase()))
    report = restore(file)
    assert (report.decisions, report.lost, report.lost_in) == (20, 13, ["a.jpg"])
    assert "13 of the log’s entries could not be brought back" in report.text()
    with open_survey(file) as restored:
        assert bulls(restored) == 20


def test_a_restore_that_cannot_succeed_changes_nothing(tmp_path):
    (file := tmp_path / "notes.promview").write_text("not a survey")
    with pytest.raises(PromviewError, match="no backup"):
        restore(file)
    assert file.read_text() == "not a survey" and not list(tmp_path.glob("*damaged*"))


def test_work_survives_being_overwritten_by_an_older_copy(survey):
    older = survey.path.read_bytes()
    dot(survey, 4)
    survey.close()
    (ours,) = backup_sets_of(survey.path)
    survey.path.write_bytes(older)
    open_survey(survey.path).close()
    assert backup_sets_of(survey.path)[1].folder == ours.folder
    restore(survey.path, ours)
    with open_survey(survey.path) as restored:
        assert bulls(restored) == 5


def test_backups_rotate(survey, monkeypatch):
    survey.close()
    folder = backups_of(survey.path)[0].parent
    for hours in range(24, 240, 6):
        made = datetime.now().replace(hour=23) - timedelta(hours=hours)
        (folder / f"{made:%Y-%m-%d %H%M%S.%f}.promview").touch()
    monkeypatch.setattr(backups, "MINUTES_BETWEEN", 0)
    for _ in range(4):
        with open_survey(survey.path) as again:
            dot(again)
    days = [backups.made_at(copy).date() for copy in backups_of(survey.path)]
    assert len(days) == 6 and len(set(days)) == 4


def test_random_kills_lose_no_acknowledged_decision():
    script = Path(__file__).parents[3] / "benchmarks/kills.py"
    result = subprocess.run([sys.executable, script, "5"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert int(re.search(r"(\d+) acknowledged", result.stdout)[1]) > 0
