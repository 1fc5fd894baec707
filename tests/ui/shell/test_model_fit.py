"""The bundled models, on drawn quadrats."""

import pytest
from PIL import Image
from PySide6.QtWidgets import QRadioButton

from promview.models.counters.counter import Choice
from promview.practice.drawing.quadrat import draw_quadrat


@pytest.fixture
def quadrats(tmp_path):
    for seed in range(2):
        Image.fromarray(draw_quadrat(seed, (800, 600)).pixels).save(tmp_path / f"{seed}.jpg")
    return tmp_path


def test_the_model_that_fits_is_preselected_and_named(surveyor, shared_data, tmp_path):
    for path in sorted((shared_data / "seals" / "test").rglob("*.jpg"))[::60]:
        (tmp_path / path.name).write_bytes(path.read_bytes())
    surveyor.open(tmp_path)
    assert surveyor.survey.run().card.name == "seals"
    assert "The seals model fits these photos best" in surveyor.words()


def test_the_wrong_model_is_pointed_out_until_the_right_one_counts(surveyor, quadrats):
    surveyor.open(quadrats, Choice("seals"))
    surveyor.restart()
    assert "unlike those that the seals model was trained on" in surveyor.words()
    surveyor.click("Count with meadow")
    assert not surveyor.window.workspace.notices.model.isVisible()
    assert "daisy" in {row.name for row in surveyor.page.sidebar.photo_counts.rows}


def test_no_models_title_is_cut_off_on_the_start_page(surveyor):
    titles = surveyor.window.findChildren(QRadioButton)
    assert titles and all(each.sizeHint().width() <= each.width() for each in titles)


def test_the_wait_for_a_fitting_model_is_explained(surveyor, quadrats):
    surveyor.window.open_path(quadrats, None)
    surveyor.wait(lambda: "Looking at the photos…" in surveyor.words())
