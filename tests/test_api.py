import doctest
from pathlib import Path

import numpy as np
import pytest

from promview import api
from promview.survey.review import decide

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"


def test_the_documented_examples_give_what_they_show(survey, plots, monkeypatch):
    monkeypatch.chdir(plots.root)
    flags = doctest.NORMALIZE_WHITESPACE
    result = doctest.testfile(str(PAGE), False, optionflags=flags, encoding="utf-8")
    assert result.attempted > 15
    assert result.failed == 0


def test_an_open_survey_is_read_with_its_decisions(survey):
    decide.add_dot(survey, survey.photos.page(2, 1)[0].id, 10, 20, "bull")
    read = api.read_survey(survey.path)
    assert read.totals["bull"] == 2
    assert list(read.dots[-1].values()) == ["north/c.jpg", "bull", 10, 20, "person", True]


def test_positions_are_the_photos_and_the_callers_array_is_left_alone():
    density = np.full((1, 20, 30), -1e-4, np.float32)
    density[0, 5, 10] = 1
    (dot,) = api.analyse(density, ["seal"], size=(120, 80)).dots
    assert (dot.x, dot.y) == pytest.approx((42, 22), abs=0.5)
    assert density.min() < 0


@pytest.mark.parametrize(
    ("density", "cause"),
    [(np.ones((4, 4)), "shape"), (np.ones((3, 4, 4)), "3 channels"), ([[[np.nan]]], "NaN")],
)
def test_a_bad_array_names_the_cause(density, cause):
    with pytest.raises(api.PromviewError, match=cause):
        api.analyse(density, ["seal"])


def test_a_folder_without_a_survey_is_left_without_one(plots):
    with pytest.raises(api.PromviewError):
        api.read_survey(plots.folder)
    assert not list(plots.folder.glob("*survey*"))
