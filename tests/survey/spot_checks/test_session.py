"""The check in hand, without a window. Readings arrive when a test lets them."""

import pytest

from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import open_survey
from promview.survey.review import decide
from promview.survey.spot_checks import checks
from promview.survey.spot_checks.session import SpotCheckSession

COW, PUP = 1, 2  # positions among the classes
SEEN, MISSED = (80, 60), (320, 260)


@pytest.fixture
def survey(blank_plots):
    for number in range(8):
        blank_plots.photo(f"{number}.jpg", [(SEEN[0] + number, SEEN[1], "pup")])
    with open_survey(blank_plots.folder) as opened:
        count_survey(opened, blank_plots.choice())
        yield opened


class Checker:
    def __init__(self, survey):
        self.survey, self.waiting, self.heard = survey, [], []
        self.session = SpotCheckSession(survey, lambda *reading: self.waiting.append(reading))
        self.session.said.connect(self.heard.append)

    def deliver(self):
        while self.waiting:
            work, done, _ = self.waiting.pop(0)
            done(work(self.survey))

    def agree(self):
        self.session.go_on()
        self.deliver()


@pytest.fixture
def checker(survey):
    """With the first cell drawn."""
    someone = Checker(survey)
    someone.session.go_on()
    someone.deliver()
    return someone


def test_one_cell_is_drawn_however_often_it_is_asked_for(survey):
    someone = Checker(survey)
    someone.session.go_on()
    someone.session.go_on()
    assert someone.session.drawing and someone.session.check is None
    someone.deliver()
    assert checks.checks(survey) == [someone.session.check]


def test_shown_dots_are_corrected_and_one_key_ends_the_check(survey, checker):
    session, first = checker.session, checker.session.check
    session.pick_class(PUP)
    session.add(MISSED)
    session.mark(0)
    assert not session.can_take
    session.pick_class(COW)
    assert session.check == first and session.chosen.id == "pup"
    checker.agree()
    assert checker.heard == ["Check 1: 2 objects, 2 corrections."]
    assert sorted(dot.class_id for dot in checks.found(survey, first)) == ["cow", "pup"]


def test_differences_are_settled_in_turn_and_then_the_next_cell_is_drawn(survey, checker):
    for _ in range(6):
        checker.agree()
    session, first = checker.session, checker.session.check
    session.pick_class(COW)
    session.add(SEEN)
    session.add(MISSED)
    assert not session.can_take and all(spot.model is None for spot in session.work.spots)
    session.go_on()
    assert (session.spot.answer, session.spot.model) == ("cow", "pup")
    session.take_models()
    assert (session.spot.answer, session.spot.model) == ("cow", None)
    session.go_on()
    checker.deliver()
    assert checker.heard[-1] == f"Second look at check {first.number}: 2 objects, 1 correction."
    assert sorted(dot.class_id for dot in checks.found(survey, first)) == ["cow", "pup"]
    assert session.check.number == 7


def test_delete_takes_back_the_last_dot_and_a_stray_click_only_gets_a_word(checker):
    session = checker.session
    for point in MISSED, (-5, 10):
        session.add(point)
    session.remove()
    session.remove()
    assert [session.work.spots[place].model for place in session.shown] == ["pup"]
    assert checker.heard == ["That is outside the cell. Dot objects whose centre is inside."]


def test_a_skipped_cell_is_returned_to(checker):
    session, first = checker.session, checker.session.check
    session.skip()
    checker.deliver()
    assert session.has_skipped and session.check.number == 2
    session.return_to_skipped()
    assert session.check.id == first.id


def test_a_late_draw_is_dropped_when_an_undo_has_reopened_the_last_check(survey, checker):
    first = checker.session.check
    checker.session.go_on()
    assert checker.session.drawing
    decide.undo(survey)
    checker.deliver()
    assert checks.checks(survey) == [first] and checker.session.check == first


def test_a_new_session_takes_up_the_check_where_it_was_left(survey, checker):
    checker.session.add(MISSED)
    later = Checker(survey).session
    later.refresh()
    assert (later.check, later.work) == (checker.session.check, checker.session.work)
