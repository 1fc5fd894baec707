import pytest

from promview.exchange.export.background import export_in_child
from promview.exchange.export.export import export_survey
from promview.exchange.export.options import ExportOptions
from promview.exchange.verify.verify import verify_export
from promview.processes import Cancelled
from promview.survey.learning.catching_up import catch_up
from promview.survey.review import decide
from promview.survey.review.decisions import Change


def steps_of(survey):
    told = []
    catch_up(survey, dots_only=True, progress=lambda *step: told.append(step))
    return told


def test_counts_wait_for_learning_only_while_it_can_change_one(fruit):
    survey = fruit.survey
    fruit.relabel("green", "pup")
    for number in range(4):
        decide.review_photo(survey, fruit.id(number))
    assert not steps_of(survey)
    decide.undo(survey)
    shares = [share for share, _ in steps_of(survey)]
    assert shares == sorted(shares) and shares[0] == 0 < shares[-1] <= 1


def test_only_the_photos_of_the_latest_answers_are_studied(fruit):
    survey = fruit.survey
    for number in range(4):
        decide.review_photo(survey, fruit.id(number))  # nine dots each
    for answers, photos in (9, [3]), (10, [2, 3]), (100, range(4)):
        found = survey.log.latest_photos(answers, survey.run().id, Change)
        assert set(found) == set(map(fruit.id, photos))


def test_an_export_can_be_cancelled_while_it_learns(fruit, tmp_path):
    fruit.relabel("green", "pup")

    def cancel(share, step):
        if step == "Learning from the review: 0 of 4 photos":
            raise Cancelled

    with pytest.raises(Cancelled):
        export_in_child(fruit.survey.path, tmp_path / "out", ExportOptions(), cancel)
    assert not (tmp_path / "out").exists()


def test_learning_that_was_left_half_done_is_finished_for_an_export(fruit, tmp_path):
    survey = fruit.survey
    fruit.relabel("green", "pup")
    catch_up(survey)
    for number in range(4):
        decide.review_photo(survey, fruit.id(number))
    with survey.step():
        for photo in survey.store.results.sample(survey.run().id, 1):
            survey.store.results.put_refit(photo, None)
            survey.invalidate(photo)
    export_survey(survey, tmp_path / "out", ExportOptions(frozenset()))
    assert verify_export(tmp_path / "out").intact
