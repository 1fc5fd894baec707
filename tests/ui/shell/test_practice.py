"""The practice's whole path, with a stand-in for the model that knows what was drawn."""

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel

from promview.exchange.labels.reading import read_labels
from promview.models.counters.counter import Choice
from promview.practice import survey as practice
from promview.practice.drawing.quadrat import CLASSES
from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import open_survey
from promview.survey.spot_checks import checks, sweep

UNKNOWN = "knapweed", "cranesbill"


@pytest.fixture
def drawn(monkeypatch, tmp_path):
    """Three small quadrats, counted. Worn daisies tie with clover."""
    monkeypatch.setattr(practice, "SEEDS", practice.SEEDS[:3])
    monkeypatch.setattr(practice, "SIZE", (800, 800))
    file, classes = practice.create_practice_survey(), (*CLASSES, "other flower")
    (tmp_path / "classes.txt").write_text("\n".join(classes))
    y, x = (np.mgrid[:200, :200] + 0.5) * 4
    truth = {photo.name: photo for photo in read_labels(file.parent / practice.TRUTH)}
    for photo in truth.values():
        density = np.zeros((len(classes), *x.shape), np.float32)
        for number, ((at_x, at_y), name) in enumerate(zip(photo.xy, photo.classes, strict=True)):
            blob = np.exp(-((x - at_x) ** 2 + (y - at_y) ** 2) / (2 * 3.5**2))
            doubt = 0.45 * (name == "daisy" and number % 5 == 0)
            density[-1 if name in UNKNOWN else classes.index(name)] += (
                (1 - doubt) * blob / blob.sum()
            )
            density[classes.index("white clover")] += doubt * blob / blob.sum()
        np.save((tmp_path / photo.name).with_suffix(".npy"), density)
    with open_survey(file) as survey:
        count_survey(survey, Choice(densities=str(tmp_path), object_size=32))
    return file, truth


def test_the_hints_lead_from_the_frame_to_a_result(surveyor, drawn, learning):
    file, truth = drawn
    surveyor.open(file)

    def step(text):
        surveyor.wait(lambda: text in surveyor.words())

    step("Practice, 1 of 5")
    surveyor.click("Show the frame")
    panel = surveyor.page.frame_panel
    surveyor.wait(lambda: panel.tool)
    surveyor.type("50x50 cm")
    surveyor.click("Accept all that are whole")

    step("Practice, 2 of 5: press Enter for a contested region")
    surveyor.wait(lambda: not panel.isVisible())
    surveyor.press(*["Return"] * 6)

    step("Practice, 3 of 5")
    surveyor.click("Show the groups")
    page = surveyor.page
    surveyor.wait(lambda: page.has_groups)
    while "Practice, 3 of 5" in surveyor.words():
        crop = page.crops[0]
        own = truth[surveyor.survey.photos[crop.photo].path]
        page.naming.name.setText(own.classes[np.hypot(*(own.xy - crop.dot[1:3]).T).argmin()])
        surveyor.settle()
        surveyor.press("Return")

    step("Practice, 4 of 5")
    sweep.keep(surveyor.survey, sweep.subject(surveyor.survey), {})
    surveyor.click("Show a cell")
    for _ in range(80):
        if "Practice, 4 of 5" in surveyor.words():
            surveyor.press("Return")
    assert len(checks.checks(surveyor.survey)) >= 10

    step("each total now has its 95% interval")
    surveyor.click("See your result")
    step("With 2 names, you named")
    assert "Your review cut the counting error" in surveyor.words()
    assert "Your spot checks put daisy at" in surveyor.words()
    surveyor.click("By class…")
    assert all(text in surveyor.words() for text in (*UNKNOWN, "95% interval"))
    rows = [each for each in surveyor.dialog.findChildren(QLabel) if each.text() in UNKNOWN]
    assert all(each.height() >= each.sizeHint().height() for each in rows)
    surveyor.click("Close")
