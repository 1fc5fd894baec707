import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from promview.exchange.export import background, export
from promview.exchange.verify.verify import verify_export
from promview.survey.details.fields import set_details
from promview.survey.files.opening import snapshot
from promview.survey.files.protecting import protection_of
from promview.survey.review import decide


def open_dialog(reviewer, out):
    reviewer.press("Ctrl+E")
    reviewer.dialog.form.folder.line.setText(str(out))
    return reviewer.dialog


@pytest.fixture
def held(monkeypatch):
    """Holds an export back, once it has its snapshot, until `go` is set."""
    real, arrived, go = background.run_in_child, threading.Event(), threading.Event()

    def run_in_child(name, work, receive, **options):
        def held_back(*message):
            arrived.set()
            go.wait(60)
            return receive(*message)

        return real(name, work, held_back, **options)

    monkeypatch.setattr(background, "run_in_child", run_in_child)
    yield arrived, go
    go.set()


def start(reviewer, out, arrived):
    dialog = open_dialog(reviewer, out)
    QTest.mouseClick(dialog.start, Qt.MouseButton.LeftButton)
    reviewer.wait(arrived.is_set)
    return dialog


def test_two_keys_export_what_the_command_line_does(reviewer, tmp_path):
    reviewer.press("Return", "Ctrl+E")
    out = reviewer.dialog.form.folder.path
    reviewer.press("Return")
    assert "Exported" in reviewer.words()
    reviewer.click("Verify")
    assert "Intact." in reviewer.words()
    command = ["export", reviewer.survey.path, "--out", tmp_path / "typed"]
    subprocess.run([sys.executable, "-m", "promview", *command], check=True)
    assert {p.name for p in out.iterdir()} == {p.name for p in (tmp_path / "typed").iterdir()}
    for table in [*out.glob("*.csv"), out / "log.jsonl"]:
        assert table.read_bytes() == (tmp_path / "typed" / table.name).read_bytes()


def test_a_folder_in_use_is_refused_and_another_can_be_named(reviewer, tmp_path):
    dialog = open_dialog(reviewer, reviewer.survey.folder)
    reviewer.click("Export")
    assert "never replaces anything" in reviewer.words()
    dialog.form.folder.line.setText(f'"{tmp_path / "out"}"')
    reviewer.click("Export")
    assert verify_export(tmp_path / "out").intact


def test_the_protection_of_a_place_is_remembered(reviewer, tmp_path):
    form = open_dialog(reviewer, tmp_path / "out").form
    form.coordinates.setFocus()
    reviewer.press("End")
    reviewer.click("Export")
    reviewer.restart()
    assert open_dialog(reviewer, tmp_path / "again").form.coordinates.currentData() == "none"


def test_typed_text_is_withheld_until_it_is_ticked(reviewer, tmp_path):
    set_details(reviewer.survey, {None: {"site": "Gull Rock", "N": "4346712", "Tide": "ebbing"}})
    form = open_dialog(reviewer, tmp_path / "out").form
    assert not form.shown["site"].isVisible()
    form.coordinates.setFocus()
    reviewer.press("Down")
    form.shown["field:Tide"].setFocus()
    reviewer.press("Space")
    reviewer.click("Export")
    photos = (tmp_path / "out" / "photos.csv").read_text("utf-8")
    assert [text in photos for text in ("Gull", "4346712", "ebbing")] == [False, False, True]
    reviewer.restart()
    ticks = open_dialog(reviewer, tmp_path / "again").form.shown
    assert [kind for kind, box in ticks.items() if box.isChecked()] == ["field:Tide"]


def test_a_protection_is_kept_though_the_survey_was_closed_meanwhile(reviewer, tmp_path, held):
    (arrived, go), file = held, reviewer.survey.path
    dialog = open_dialog(reviewer, tmp_path / "out")
    dialog.form.coordinates.setFocus()
    reviewer.press("End")
    QTest.mouseClick(dialog.start, Qt.MouseButton.LeftButton)
    reviewer.wait(arrived.is_set)
    dialog.reject()
    reviewer.window.close_survey()
    go.set()
    reviewer.settle()
    with snapshot(file) as survey:
        assert protection_of(survey).coordinates == "none"


def test_review_goes_on_while_the_export_is_written(reviewer, tmp_path, held):
    arrived, go = held
    dialog = start(reviewer, tmp_path / "out", arrived)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert reviewer.dialog is None
    decide.add_dot(reviewer.survey, reviewer.controller.photo, 9, 9, "pup")
    go.set()
    reviewer.settle()
    assert "dots: 5;" in verify_export(tmp_path / "out").message


def test_an_export_outlasts_the_closing_of_its_survey(reviewer, tmp_path, held):
    arrived, go = held
    start(reviewer, tmp_path / "out", arrived).reject()
    reviewer.window.close_survey()
    QTest.qWait(20)
    go.set()
    reviewer.settle()
    assert verify_export(tmp_path / "out").intact


def test_cancelling_leaves_nothing(reviewer, tmp_path, held):
    arrived, go = held
    dialog = start(reviewer, tmp_path / "out", arrived)
    QTest.mouseClick(dialog.progress.cancel_button, Qt.MouseButton.LeftButton)
    go.set()
    reviewer.settle()
    assert "was cancelled" in reviewer.words()
    assert not (tmp_path / "out").exists()


def test_someone_elses_export_is_checked_from_the_start_page(surveyor, survey, tmp_path):
    out = export.export_survey(survey, tmp_path / "out").folder
    wide = out / "counts_wide.csv"
    wide.write_bytes(wide.read_bytes().replace(b"unreviewed,0,2,1", b"unreviewed,0,4,1"))
    surveyor.choose("Verify an export")
    surveyor.type(str(out))
    surveyor.press("Return")
    assert "counts_wide.csv, a.jpg: cow is 4, but 2 follows" in surveyor.words()
