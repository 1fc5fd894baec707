"""Decisions are typed in Python, and keep their own names in the file."""

import json
from pathlib import Path

import msgspec
import pytest

from promview.geometry import Area
from promview.survey.details.folder_names import folder_rule, use_folder_names
from promview.survey.files.merging import merge
from promview.survey.files.opening import copy_survey, open_survey
from promview.survey.review import decide
from promview.survey.review.decisions import Include, Review
from promview.survey.store.database import DamagedSurveyError
from promview.survey.store.log import read_entry

RELEASED_LOG = Path(__file__).parents[2] / "stored" / "0.1.0" / "export" / "log.jsonl"


def test_every_released_entry_is_read_and_would_be_written_the_same():
    entries = [
        read_entry(json.loads(line)) for line in RELEASED_LOG.read_text("utf-8").splitlines()
    ]
    assert len({type(entry.decision) for entry in entries}) == 31
    for entry in entries:
        written = msgspec.json.decode(msgspec.json.encode(entry.decision))
        assert written.pop("type") == entry.action
        assert written.keys() <= entry.body.keys()
        entry.body.pop("salt", None)  # only format 1 had a use for it
        for name, value in entry.body.items():
            assert written[name] == value if name in written else not value


def test_a_decision_that_could_not_be_read_back_is_not_logged(survey):
    head = survey.log.head
    with pytest.raises(DamagedSurveyError, match="exclusion"):
        survey.record(Include(7), survey.photos.page(0, 1)[0].id)
    assert survey.log.head == head


def test_a_review_names_the_classes_that_existed_when_it_was_made(survey):
    a, b = (photo.id for photo in survey.photos.page(0, 2))
    decide.review_photo(survey, a)
    decide.define_class(survey, "gull")
    decide.settle(survey, b, Area.rectangle(0, 0, 50, 50))
    before, after = ("bull", "cow", "pup"), ("bull", "cow", "gull", "pup")
    assert [tuple(e.body["classes"]) for e in survey.log.live(Review)] == [before, after]
    assert [review.classes for review in survey.state(a).full_reviews] == [before]
    assert [review.classes for review in survey.state(b).reviews] == [after]


def test_a_folder_rule_is_undone_and_merged_like_any_decision(survey, tmp_path):
    assert folder_rule(survey) == []
    use_folder_names(survey, ["Site", "", "Visit"])
    use_folder_names(survey, ["plot"])
    use_folder_names(survey, ["plot"])
    decide.undo(survey)
    assert folder_rule(survey) == ["site", "", "visit"]
    copy_survey(survey.path, tmp_path / "copy.promview")
    with open_survey(tmp_path / "copy.promview") as copy:
        use_folder_names(copy, ["Observer"])
    merge(survey, tmp_path / "copy.promview")
    assert folder_rule(survey) == ["Observer"]
