import numpy as np
import pytest
from drawn_fruit import Fruit
from hypothesis import given
from hypothesis import strategies as st

from promview.cli import main
from promview.confidence.learning.clusters import clusters
from promview.geometry import Area
from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import open_survey
from promview.survey.groups import groups as grouping
from promview.survey.groups import species
from promview.survey.groups.groups import STRAYS
from promview.survey.groups.members import sort_members
from promview.survey.groups.sorting import Sorting
from promview.survey.learning.catching_up import CatchingUp
from promview.survey.review import decide


@given(st.lists(st.integers(15, 55), min_size=1, max_size=5), st.integers(0, 99))
def test_kinds_that_are_well_apart_share_no_group_and_are_not_shredded(sizes, seed):
    random, kind = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    looks = random.normal(0, 1, (len(kind), 60)) + 14 * np.eye(60)[kind]
    group = clusters(looks)
    assert len(set(zip(kind, group, strict=True))) == len(set(group)) <= 2 * len(sizes)


@pytest.mark.parametrize("count", [1, 2, 2500])
def test_any_number_of_equal_looks_is_one_group(count):
    assert len(set(clusters(np.zeros((count, 5))))) == 1


@pytest.fixture
def fruit(blank_plots, monkeypatch):
    """With its cows in groups, of which a page shows eight."""
    monkeypatch.setattr(grouping, "PAGE_LENGTH", 8)
    made = Fruit(blank_plots)
    with open_survey(blank_plots.folder) as made.survey:
        count_survey(survey := made.survey, blank_plots.choice())
        learning = CatchingUp(survey)
        sorting = Sorting(survey, "cow", lambda work, done: done(work(survey)), learning.wanted)
        survey.watch(sorting.note)

        def settle():
            for _ in range(2):
                learning.catch_up()
                sorting.poll()

        settle()
        made.groups, made.settle = sorting.groups, settle
        yield made


def sizes(groups):
    return [len(group.members) for group in groups.all]


def test_a_name_confirms_what_was_shown_and_the_learner_does_the_rest(fruit):
    groups, survey = fruit.groups, fruit.survey
    species.keep_list(survey, [("tomato", "Solanum lycopersicum")])
    assert sizes(groups) == [20, 16]
    assert groups.name("solanum  LYCOPERSICUM", range(8)) == 8
    assert groups.in_hand is groups.all[1]
    fruit.settle()
    assert fruit.classes("red") == ["tomato"] * 20 and fruit.classes("green") == ["cow"] * 16
    assert sum(dot.checked for n in range(4) for dot in fruit.dots(n, "red")) == 8
    assert survey.classes[-1].scientific_name == "Solanum lycopersicum"
    assert (groups.all[0].name, len(groups.all[0].behind)) == ("tomato", 0)

    again = grouping.Groups(survey, "cow", sort_members(survey, "cow"))
    assert [group.name for group in again.all] == ["tomato", None]
    again.show(again.all[0].key)
    again.name("cherry", range(8))
    fruit.settle()
    assert fruit.classes("red") == ["cherry"] * 20

    for _ in range(2):
        decide.undo(survey)
    fruit.settle()
    assert fruit.classes("red") == ["cow"] * 20
    assert [each.name for each in survey.classes] == ["bull", "cow", "pup"]
    out = str(fruit.plots.root / "export")
    survey.close()
    assert (
        main(["export", str(survey.path), "--out", out, "--formats"]) == main(["verify", out]) == 0
    )


def test_strays_splits_and_joins_are_each_one_step(fruit):
    groups, survey = fruit.groups, fruit.survey
    groups.join()
    assert sizes(groups) == [36]
    groups.split()
    assert sizes(groups) == [20, 16]
    stray = groups.crops[7]
    groups.take_out([7])
    assert sizes(groups) == [19, 16, 1] and groups.all[2].key == STRAYS
    assert groups.name("tomato", range(8)) == 7
    fruit.settle()
    assert survey.state(stray.photo).dots.get(stray.dot.id).class_id == "cow"
    for expected in [19, 16, 1], [20, 16], [36], [20, 16]:
        assert groups.go_through_history(decide.undo(survey)[0].step, True)
        assert sizes(groups) == expected
    groups.go_through_history(decide.redo(survey)[0].step, False)
    assert sizes(groups) == [36]


def test_only_dots_that_count_are_sorted(fruit):
    decide.exclude(fruit.survey, fruit.id(0), None, "Blurred")
    decide.set_frame(fruit.survey, fruit.id(1), Area.rectangle(0, 0, 5, 5))
    assert len(sort_members(fruit.survey, "cow").crops) == 18
