import numpy as np
import pytest
from PIL import Image

from promview.exchange.labels.reading import read_labels
from promview.geometry import Area
from promview.photos.quadrats.finding import find_frame
from promview.practice import outcome
from promview.practice import survey as practice
from promview.practice.drawing.quadrat import draw_quadrat
from promview.survey.files.opening import open_survey
from promview.survey.review import decide


@pytest.fixture(autouse=True)
def two_quadrats(monkeypatch):
    monkeypatch.setattr(practice, "SEEDS", practice.SEEDS[:2])


def test_the_practice_is_marked_as_drawn_and_keeps_each_attempt(survey):
    first = practice.create_practice_survey()
    with open_survey(first) as opened:
        assert practice.is_practice(opened)
        assert [photo.path for photo in opened.photos] == [f"drawn quadrat {n}.jpg" for n in (1, 2)]
    with Image.open(first.parent / "drawn quadrat 1.jpg") as picture:
        assert "Not a photo" in picture.getexif()[0x010E]
    assert not practice.is_practice(survey)

    assert practice.create_practice_survey() == first
    second = practice.create_practice_survey(afresh=True)
    assert second != first
    assert first.exists()
    assert practice.create_practice_survey() == second


def test_a_lost_picture_is_drawn_again_the_same():
    picture = practice.create_practice_survey().parent / "drawn quadrat 2.jpg"
    before = picture.read_bytes()
    picture.unlink()
    practice.create_practice_survey()
    assert picture.read_bytes() == before


def test_the_practice_frames_are_found_and_some_heads_lie_outside_them(tmp_path):
    quadrat = draw_quadrat(1, (750, 750), unknown=True, hand_held=True)
    Image.fromarray(quadrat.pixels).save(path := tmp_path / "quadrat.png")
    found = find_frame(path)
    assert np.linalg.norm(found.corners - quadrat.frame[:, None], axis=2).min(axis=1).max() < 6
    inside = found.area().contains(np.array([(head.x, head.y) for head in quadrat.heads]))
    assert found.is_whole and 0.5 < inside.mean() < 1


def test_the_outcome_follows_the_review(survey, plots):
    (plots.folder / "labels.csv").write_text(
        "image,class,x1,y1,x2,y2\na.jpg,cow,50,50,70,70\na.jpg,pup,190,70,210,90\n"
        "a.jpg,pup,290,230,310,250\nb.jpg,bull,90,90,110,110\nb.jpg,cow,240,190,260,210\n"
        "b.jpg,cow,10,290,30,310\n"
    )
    truth = read_labels(plots.folder)
    a, b, _ = (photo.id for photo in survey.photos)

    def total():
        return outcome.overall(outcome.scores(survey, truth))

    # One cow too many in a.jpg does not make up for the one missed in b.jpg.
    assert total() == outcome.Score(true_count=6, model_count=5, count=5, model_error=3, error=3)
    assert "the same" in outcome.verdict(total())

    (doubted,) = survey.state(a).dots.inside(Area.rectangle(280, 220, 40, 40))
    pup = survey.class_table.find("pup")
    decide.relabel_dot(survey, a, doubted.id, pup)
    decide.define_class(survey, "weaner", class_id=pup)
    assert "by 67%: from 3 to 1" in outcome.verdict(total())
    assert outcome.scores(survey, truth)["weaner"].true_count == 2

    decide.set_frame(survey, b, Area.rectangle(50, 50, 300, 200))
    assert (total().true_count, total().error) == (5, 0)

    decide.add_dots(survey, a, [(x, 10, pup) for x in np.arange(20, 120, 25)])
    assert "rose" in outcome.verdict(total())


def test_one_name_is_not_right_for_two_species(survey, plots):
    (plots.folder / "labels.csv").write_text(
        "image,class,x1,y1,x2,y2\na.jpg,knapweed,50,50,70,70\na.jpg,knapweed,190,70,210,90\n"
        "a.jpg,cranesbill,290,230,310,250\n"
    )
    a, purple = survey.photos.page(0, 1)[0].id, decide.define_class(survey, "purple one")
    for dot in survey.state(a).dots.all():
        decide.relabel_dot(survey, a, dot.id, purple)
    findings = outcome.Outcome.of(survey, read_labels(plots.folder)).findings
    assert findings[1].startswith("With 1 name, you named 2 of the 3 flowers")
    assert "no interval" in findings[2]
