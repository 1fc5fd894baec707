import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QProgressBar

from promview.exchange.labels.reading import read_labels
from promview.models.cards import catalogue, model_file
from promview.models.cards.card import Card
from promview.survey.files.relinking import rescan
from promview.survey.review import decide
from promview.ui.dialogs import import_labels


@pytest.fixture
def picks(monkeypatch):
    """Answer the system's file choosers with a path."""

    def answer(path):
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(path)], ""))
        for chooser in "getOpenFileName", "getSaveFileName":
            monkeypatch.setattr(QFileDialog, chooser, lambda *_, **__: (str(path), ""))

    return answer


def counts(someone):
    return [photo.count for photo in someone.survey.photos]


@pytest.fixture
def importer(reviewer, plots, picks, monkeypatch):
    """At the import dialog, which has read labels for two photos and will take one at a time."""
    monkeypatch.setattr(import_labels, "SLICE_SECONDS", -1)
    labels = plots.root / "mine.csv"
    labels.write_text("Photo;Species;X;Y\na.jpg;gull;10,5;20\nc.jpg;Pup;5;5\nc.jpg;Pup;50;5\n")
    picks(labels)
    reviewer.choose("Import labels")
    reviewer.click("Choose files…")
    return reviewer


def test_labels_are_previewed_imported_and_undone_in_one_step(importer):
    assert "3 labels in 2 photos" in importer.words()
    assert "Pup 2, gull 1 (a new class)" in importer.words()
    assert "Other classes keep theirs, and are not reviewed: bull, cow." in importer.words()
    importer.dialog.all_classes.setChecked(True)
    assert counts(importer) == [3, 2, 0]
    importer.click("Import")
    importer.wait(lambda: importer.dialog is None)
    assert counts(importer) == [1, 2, 2]
    importer.press("Ctrl+Z")
    assert counts(importer) == [3, 2, 0]
    assert not importer.controller.can_undo


def test_an_import_that_is_cancelled_half_way_is_taken_back(importer):
    dialog = importer.dialog
    dialog.findChildren(QProgressBar)[-1].valueChanged.connect(lambda n: n and dialog.reject())
    importer.click("Import")
    assert counts(importer) == [3, 2, 0]
    actions = [entry.action for entry in importer.survey.log.entries()]
    assert actions[-2:] == ["review photo", "undo"]
    assert not importer.controller.can_redo


def test_a_review_is_replaced_and_a_near_twin_class_is_made_only_by_choice(importer, plots):
    decide.review_photo(importer.survey, importer.survey.photos.page(0, 1)[0].id)
    (plots.root / "mine.csv").write_text("image,class,x,y\na.jpg,pups,9,9\nb.jpg,pups,9,9\n")
    for replace, expected in (False, [3, 1, 0]), (True, [1, 1, 0]):
        if importer.dialog is None:
            importer.choose("Import labels")
        importer.click("Choose files…")
        assert "The review stands in 1 photo" in importer.words()
        assert "Is “pups” the same as “pup”?" in importer.words()
        head = importer.survey.log.head
        importer.click("Import")
        assert importer.survey.log.head == head
        importer.dialog.twins["pups"].setCurrentIndex(0)
        importer.dialog.replace.setChecked(replace)
        importer.dialog.all_classes.setChecked(True)
        importer.click("Import")
        importer.wait(lambda: importer.dialog is None)
        assert counts(importer) == expected
    assert [each.name for each in importer.survey.classes] == ["bull", "cow", "pup"]


def test_labels_that_fit_a_rotated_photo_either_way_wait_for_a_choice(importer, plots, picks):
    survey, exif = importer.survey, Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (80, 60)).save(plots.folder / "turned.jpg", exif=exif)
    rescan(survey)
    header = "image,class,x,y,image width,image height"
    (plots.root / "mine.csv").write_text(f"{header}\nturned.jpg,pup,20,10,80,60")
    importer.click("Choose files…")
    assert "their positions fit either way" in importer.words()
    head = survey.log.head
    importer.click("Import")
    assert survey.log.head == head
    QTest.keyClick(importer.dialog.pixels, Qt.Key.Key_Down)
    importer.wait(lambda: "Labels were not turned" in importer.words())
    importer.click("Import")
    importer.wait(lambda: importer.dialog is None)
    assert [dot[1:3] for dot in survey.state(list(survey.photos)[-1].id).dots.all()] == [(20, 10)]


def test_broken_labels_are_explained_and_cannot_be_imported(importer, plots):
    head = importer.survey.log.head
    (plots.root / "mine.csv").write_text("image,class,x,y\na.jpg,cow,here,2\n")
    importer.click("Choose files…")
    assert "mine.csv, line 2: “here” in column x is not a number" in importer.words()
    importer.click("Import")
    assert importer.survey.log.head == head


def test_dots_are_exported_in_the_chosen_format(reviewer, plots):
    reviewer.choose("Export dots")
    reviewer.dialog.formats.button(1).click()
    reviewer.click("Save…")
    reviewer.press("Return")
    photos = read_labels(plots.folder / "dots.pnt")
    assert [len(photo.xy) for photo in photos] == counts(reviewer)
    assert reviewer.dialog is None


def test_an_onnx_model_counts_from_the_window_and_a_broken_one_changes_nothing(
    reviewer, tmp_path, picks
):
    onnx = pytest.importorskip("onnx")
    path, head = tmp_path / "even.onnx", reviewer.survey.log.head
    path.write_bytes(b"not a model")
    path.with_suffix(".json").write_text('{"classes": ["r", "g", "b"], "density_factor": 1000}')
    picks(path)
    reviewer.choose("Count again…")
    reviewer.click("Model or ONNX file…")
    assert "even.onnx is not a usable ONNX model" in reviewer.words()
    assert reviewer.survey.log.head == head
    model = onnx.parser.parse_model(
        """<ir_version: 9, opset_import: ["" : 17]>
        even (float[1, 3, H, W] photo) => (float[1, 3, h, w] map) {
            map = AveragePool <kernel_shape = [4, 4], strides = [4, 4]> (photo)
        }"""
    )
    onnx.save_model(model, path)
    reviewer.click("Model or ONNX file…")
    reviewer.click("Count again")
    tallies = reviewer.survey.tallies(reviewer.survey.photos.page(2, 1)[0].id)
    assert tallies["g"].raw == pytest.approx(140 / 255 * 100 * 80 / 1000, rel=0.02)


def test_a_model_is_added_handed_on_and_deleted(reviewer, tmp_path, picks):
    theirs = tmp_path / "from a colleague.safetensors"
    model_file.write(theirs, Card("terns", ("tern",), ""), {"w": np.ones(3, np.float32)})
    reviewer.choose("Models")
    picks(tmp_path / "photos" / "a.jpg")
    reviewer.click("Add a colleague’s…")
    assert "as a promview model" in reviewer.words()
    picks(theirs)
    reviewer.click("Add a colleague’s…")
    assert "Classes: tern" in reviewer.words()
    picks(tmp_path / "copy")
    reviewer.click("Save a copy…")
    assert (tmp_path / "copy.safetensors").read_bytes() == theirs.read_bytes()
    (tmp_path / "copy.safetensors").write_text("another model")
    reviewer.click("Save a copy…")
    assert (tmp_path / "copy.safetensors").read_text() == "another model"
    reviewer.click("Delete…")
    reviewer.click("Delete")
    assert "terns" not in [card.name for card in catalogue.list_models()]


def test_a_guess_at_the_labels_encoding_is_owned_up_to(reviewer, plots, picks):
    (labels := plots.root / "mine.csv").write_text("image,class,x,y\na.jpg,goéland,9,9\n", "cp1252")
    picks(labels)
    reviewer.choose("Import labels")
    reviewer.click("Choose files…")
    assert "If “goéland” is misspelt" in reviewer.words()
