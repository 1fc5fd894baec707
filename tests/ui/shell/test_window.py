"""Opening, counting and closing, and what is said when they go wrong."""

import csv
import json
import subprocess
import sys

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QToolButton
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from promview.error_log import log_path
from promview.models.cards import catalogue
from promview.models.counters.counter import Choice
from promview.survey.details.fields import set_details
from promview.survey.files.opening import open_survey
from promview.survey.review import decide, queue
from promview.ui.actions import ACTIONS
from promview.ui.shell.errors import reporting_errors
from promview.ui.shell.page_list import PAGES


@pytest.fixture
def answer_with(monkeypatch):
    """The system's own folder dialog cannot be driven, so this stands in for it."""
    return lambda path: monkeypatch.setattr(
        QFileDialog, "getExistingDirectory", lambda *_: str(path)
    )


def test_from_a_folder_to_a_csv(surveyor, plots, answer_with, tmp_path):
    answer_with(plots.root / "maps")
    surveyor.click("Densities folder…")
    answer_with(plots.folder)
    surveyor.click("Open a folder of photos…")
    assert "2 regions to review" in surveyor.words()
    assert surveyor.page.canvas.hasFocus()
    surveyor.press("Return", "3", "Return", "Del", "Return", "S", "1")
    surveyor.click_photo(surveyor.page.canvas, 50, 50)
    surveyor.press("Ctrl+E")
    surveyor.dialog.form.folder.line.setText(str(tmp_path / "out"))
    surveyor.click("Export")
    with (tmp_path / "out" / "counts.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["count"] != row["model_count"]]
    assert {(row["image"], row["class"]): int(row["count"]) for row in rows} == {
        ("a.jpg", "cow"): 1,
        ("a.jpg", "pup"): 2,
        ("b.jpg", "cow"): 0,
        ("north/c.jpg", "bull"): 1,
    }


def test_a_dropped_photo_opens_its_folder(surveyor, survey, plots):
    survey.close()
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(plots.folder / "b.jpg"))])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    # The Qt that Wine can load takes only whole pixels here.
    QApplication.sendEvent(surveyor.window, QDragEnterEvent(QPoint(9, 9), *how))
    QApplication.sendEvent(surveyor.window, QDropEvent(QPointF(9, 9), *how))
    assert surveyor.controller.files.folder == plots.folder
    assert surveyor.controller.counting.job is None


def test_a_recent_survey_opens_by_keyboard_where_it_was_left(reviewer):
    reviewer.press("S", "Ctrl+W")
    reviewer.window.start.recent.setFocus()
    reviewer.press("Home", "Return")
    assert reviewer.survey.photos[reviewer.controller.photo].path == "b.jpg"


def test_what_cannot_be_opened_is_explained(surveyor, survey, tmp_path):
    (tmp_path / "empty").mkdir()
    for path, words in (tmp_path / "empty", "no photos"), (survey.path, "already open"):
        surveyor.open(path)
        assert surveyor.window.workspace is None
        assert words in surveyor.words()


def test_the_picker_shows_each_models_summary_and_the_ticked_ones_cautions(surveyor):
    for card in catalogue.list_models():
        assert card.summary in surveyor.words()
        surveyor.window.start.picker.select(Choice(card.name))
        assert all(caution in surveyor.words() for caution in card.cautions)


def test_a_broken_counter_is_refused_in_the_picker(surveyor, answer_with, tmp_path):
    answer_with(tmp_path)
    surveyor.click("Densities folder…")
    assert "classes.txt" in surveyor.words()
    assert surveyor.window.start.picker.choice == "best fit"


def test_stopped_counting_goes_on_and_a_bad_photo_says_why(surveyor, plots):
    (plots.folder / "b.jpg").write_bytes(b"not a photo")
    open_survey(plots.folder).close()
    surveyor.window.open_path(plots.folder, plots.choice())
    assert not surveyor.page.sidebar.whole.isEnabled()
    surveyor.click("Stop")
    assert [photo.status for photo in surveyor.survey.photos] == ["uncounted"] * 3
    surveyor.click("Count the rest")
    assert "1 photo could not be counted" in surveyor.words()
    surveyor.click("See why")
    assert surveyor.survey.photos[surveyor.controller.photo].error in surveyor.words()
    assert [row.count for row in surveyor.page.sidebar.photo_counts.rows] == [None] * 3
    plots.photo("b.jpg", [(100, 100, "bull")])
    surveyor.click("Try again")
    assert [row.count for row in surveyor.page.sidebar.photo_counts.rows] == [1, 0, 0]


def test_counting_again_with_other_maps_keeps_decisions(reviewer, plots, answer_with):
    for name in "a.jpg", "b.jpg", "north/c.jpg":
        plots.density(name, [(300, 240, "bull")], maps="other")
    reviewer.press("Return", "3", "Return", "Ctrl+R")
    answer_with(plots.root / "other")
    reviewer.click("Densities folder…")
    reviewer.click("Count again")
    assert {name: sums[0] for name, sums in reviewer.survey.sums().items()} == {
        "bull": 2,
        "cow": 0,
        "pup": 1,
    }
    assert reviewer.page.navigator.region is None


def test_dragging_across_an_object_sets_the_scale(reviewer):
    reviewer.press("L")
    reviewer.drag(reviewer.page.canvas, (48, 60), (78, 60))
    assert "pixels wide" in reviewer.words()
    reviewer.click("Count again")
    assert reviewer.survey.run().choice.object_size == pytest.approx(30, abs=1)
    assert queue.progress(reviewer.survey).open == 2


def test_an_unexpected_error_is_logged_and_loses_nothing(reviewer, monkeypatch):
    reviewer.press("Return", "3")
    with monkeypatch.context() as patch, reporting_errors(reviewer.window):
        patch.setattr(decide, "settle", lambda *_: 1 / 0)
        reviewer.press("Return")
    assert "Something went wrong" in reviewer.words()
    assert str(log_path()) in reviewer.words()
    assert "ZeroDivisionError" in log_path().read_text()
    reviewer.press("Esc", "Return")
    assert reviewer.survey.sums()["pup"] == (2, 1)
    assert queue.progress(reviewer.survey).settled == 1


@pytest.mark.parametrize(
    ("entry", "cause"),
    [({"threshold": "high"}, "threshold"), ({"intervals": {"cow": {}}}, "unseen")],
)
def test_a_malformed_calibration_is_named_as_the_cause_and_logged(surveyor, plots, entry, cause):
    with safe_open(catalogue.model_path("seals"), "numpy") as sound:
        card = json.loads(sound.metadata()["card"])
    card["calibration"] |= entry
    path = plots.root / "malformed.safetensors"
    save_file(load_file(catalogue.model_path("seals")), path, {"card": json.dumps(card)})
    surveyor.open(plots.folder, Choice(str(path)))
    log = log_path().read_text(encoding="utf-8")
    assert "Counting stopped\nTraceback" in log and cause in log
    assert "calibration on the card of the model seals is malformed" in surveyor.words()
    assert cause in surveyor.words() and surveyor.survey.run() is None
    assert "memory" not in surveyor.words()


def test_markup_in_a_name_stays_text_on_every_page(reviewer):
    name = "<b>cow</b> & <img src=x>"
    decide.define_class(reviewer.survey, name, class_id="cow")
    for page in PAGES:
        reviewer.show(page.name)
        for label in reviewer.window.findChildren(QLabel):
            assert name not in label.text() or label.textFormat() == Qt.TextFormat.PlainText
        assert reviewer.window.minimumSizeHint().width() <= 1280
        assert reviewer.window.minimumSizeHint().height() <= 680


@pytest.mark.parametrize("page", [page.name for page in PAGES])
def test_every_action_leads_somewhere_and_no_key_does_two_things(reviewer, page):
    reviewer.show(page)
    keys = []
    for action in ACTIONS:
        if holder := reviewer.window.menus.holder(action):
            assert callable(getattr(holder, action.run.rpartition(".")[2].split()[0]))
        else:
            assert action.owner in {each.name for each in PAGES} - {page}
            continue
        keys += action.keys
    assert len(keys) == len(set(keys))


def test_the_key_sheet_is_one_key_away(reviewer):
    reviewer.press("?")
    assert "Confirm and move on\nEnter" in reviewer.words()
    reviewer.press("Esc")
    assert reviewer.dialog is None


def test_launch_imports_nothing_slow():
    code = "import sys, promview.ui.shell.app; print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not imported & {"torch", "scipy", "cv2", "pyvips", "matplotlib", "reportlab", "h5py"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have fonts")
def test_a_computer_without_fonts_still_shows_text(tmp_path, monkeypatch):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    code = """
from PySide6.QtWidgets import QApplication
from promview.ui.shell.app import open_window
window = open_window(QApplication([]), None)
print(window.fontInfo().family())
window.close()
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "DejaVu Sans\n"


def test_banners_take_turns_with_the_gravest_first(reviewer):
    notices = reviewer.window.workspace.notices
    notices.model.say("Some advice", "warning")
    reviewer.show("summary")
    notices.failure.say("A failure", "danger")
    for now, later in ("A failure", "Some advice"), ("Some advice", "spot checks"):
        words = reviewer.window.workspace.banners.findChildren(QLabel)
        shown = " ".join(each.text() for each in words if each.isVisible())
        assert now in shown
        assert later not in shown
        reviewer.click(
            next(
                each
                for each in reviewer.window.findChildren(QToolButton)
                if each.isVisible() and each.accessibleName() == "Dismiss"
            )
        )
    assert "Totals get estimates" in reviewer.words()
    reviewer.show("review")
    assert "Totals get estimates" not in reviewer.words()


def test_the_photo_list_names_site_plot_and_visit_and_finds_by_them(reviewer):
    second = reviewer.survey.photos.page(1, 1)[0]
    set_details(reviewer.survey, {None: {"site": "Moor"}, second.id: {"plot": "Q7", "visit": "2"}})
    reviewer.press("Ctrl+F")
    reviewer.type("q7")
    rows = reviewer.page.photos.rows
    assert rows.rowCount() == 1
    assert "Moor · Q7 · 2" in rows.data(rows.index(0), Qt.ItemDataRole.AccessibleTextRole)


@pytest.mark.parametrize("page", ["review", "grid", "spot_checks", "summary", "map"])
def test_the_keys_fit_a_laptops_screen(reviewer, page):
    reviewer.show(page)
    reviewer.press("F1")
    assert reviewer.dialog.width() <= 1366 and reviewer.dialog.height() <= 700
    reviewer.click("Close")
