import pytest

from promview.errors import PromviewError
from promview.geometry import Area
from promview.survey.details import quadrats
from promview.survey.details.fields import AREA, set_details, sides_in_metres
from promview.survey.details.photo_areas import counted_areas
from promview.survey.review import decide


@pytest.mark.parametrize(
    "typed", ["50 × 50 cm", "50x50CM", "0.5 m", "0,5m x 0,5m", ".5*.5 m", "500 mm by 50 cm"]
)
def test_a_size_is_read_as_people_type_it(typed):
    assert sides_in_metres(typed) == pytest.approx((0.5, 0.5))


@pytest.mark.parametrize("typed", ["50", "50 x 50", "0 cm", "0.25 m2", "1,000 mm", "large"])
def test_a_size_that_could_be_misread_is_refused(survey, typed):
    with pytest.raises(PromviewError, match="not a size with a unit"):
        quadrats.set_size(survey, typed)


def test_one_size_gives_the_area_of_each_framed_photo_in_perspective(survey):
    a, b, _ = (photo.id for photo in survey.photos)
    set_details(survey, {None: {AREA: "9"}})
    quadrats.set_size(survey, "1 m")
    # The far side looks half as long, so the far half of the ground is the top third.
    quadrats.accept(survey, a, Area.of([(150, 0), (250, 0), (300, 300), (100, 300)]))
    quadrats.accept(survey, b, Area.of([(150, -100), (250, -100), (300, 200), (100, 200)]))
    assert counted_areas(survey) == {a: 1, b: pytest.approx(0.5, abs=0.01)}
    assert quadrats.pixel_width(survey, a, (200, 1)) > 2 * quadrats.pixel_width(
        survey, a, (200, 299)
    )
    assert quadrats.pixel_width(survey, a, (10, 10)) is None

    decide.exclude(survey, a, Area.rectangle(0, 100, 400, 220), "Glare")
    assert counted_areas(survey)[a] == pytest.approx(0.5, abs=0.01)
