import csv
import json
import time
from concurrent.futures import CancelledError
from functools import partial

import pytest
from child_work import send_result, take_errands_for_ever

from promview.cli import main
from promview.exchange.export.export import export_survey
from promview.exchange.export.options import ExportOptions
from promview.exchange.verify.verify import verify_export
from promview.geometry import Area
from promview.survey.counting.driver import CountingDriver
from promview.survey.counting.worker import Worker
from promview.survey.learning import look_alikes, switch
from promview.survey.learning.catching_up import catch_up
from promview.survey.learning.driver import Hand, Learning
from promview.survey.learning.outlook import outlook
from promview.survey.learning.scores import class_scores
from promview.survey.review import decide, grid, queue
from tests.exchange.verify.test_verify import recompute


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def total(table, column, name):
    return sum(int(row[column]) for row in table if row["class"] == name)


def run_dry(learning):
    deadline = time.monotonic() + 120
    while learning.busy:
        assert time.monotonic() < deadline
        learning.poll()
        time.sleep(0.005)


def test_look_alikes_follow_relabelled_dots_and_undo_takes_them_back(fruit):
    survey = fruit.survey
    ids = [dot.id for dot in fruit.dots(2, "green")]
    fruit.relabel("green", "pup")
    catch_up(survey)
    assert fruit.classes("green") == ["pup"] * 16
    assert fruit.classes("red") == ["cow"] * 20
    assert [(d.id, d.origin, d.checked) for d in fruit.dots(2, "green")] == [
        (key, "model", False) for key in ids
    ]
    tally = survey.tallies(fruit.id(2))["pup"]
    assert (tally.count, tally.model_count, tally.frozen_count, tally.confirmed) == (4, 4, 0, 0)
    assert survey.density(fruit.id(2)).values[2].sum() == pytest.approx(tally.raw, rel=0.01)
    assert tally.raw > 2
    # The dots that were corrected still count as the model's mistakes.
    assert survey.tallies(fruit.id(0))["pup"].relabelled_in == 3

    for _ in range(3):
        decide.undo(survey)
    catch_up(survey)
    assert fruit.classes("green") == ["cow"] * 16


def test_one_answer_or_answers_that_disagree_change_nothing_else(fruit):
    fruit.relabel("green", "pup", 1)
    catch_up(fruit.survey)
    assert fruit.classes("green").count("pup") == 1
    for dot, class_id in zip(fruit.dots(0, "green")[1:], ("bull", "cow", "cow"), strict=True):
        decide.relabel_dot(fruit.survey, fruit.id(0), dot.id, class_id)
    catch_up(fruit.survey)
    assert fruit.classes("green", (1, 2, 3)) == ["cow"] * 12


def test_removed_and_added_dots_teach_and_a_persons_dot_stays(fruit):
    survey = fruit.survey
    decide.relabel_dot(survey, fruit.id(1), fruit.dots(1, "green")[0].id, "cow")
    for number in (0, 2):
        for dot in fruit.dots(number, "green"):
            decide.remove_dot(survey, fruit.id(number), dot.id)
    for x, y in fruit.at(0, "white"):
        decide.add_dot(survey, fruit.id(0), x + 2, y - 1, "bull")
    catch_up(survey)
    assert [dot.checked for n in range(4) for dot in fruit.dots(n, "green")] == [True]
    assert fruit.classes("white") == ["bull"] * 12
    assert fruit.classes("red") == ["cow"] * 20


def test_a_new_class_is_learnt_only_if_the_model_sees_its_objects(fruit, tmp_path):
    survey = fruit.survey
    unripe, tag = (decide.define_class(survey, name) for name in ("unripe", "tag"))
    fruit.relabel("green", unripe)
    for number in range(3):
        decide.add_dot(survey, fruit.id(number), *fruit.square, tag)
    catch_up(survey)
    assert fruit.classes("green") == [unripe] * 16
    assert tag not in survey.tallies(fruit.id(3))  # no count, rather than a false 0
    export_survey(survey, tmp_path / "out", ExportOptions(frozenset()))
    assert verify_export(tmp_path / "out").intact


def test_an_export_learns_names_its_last_decision_and_verifies(fruit, tmp_path):
    survey, out = fruit.survey, tmp_path / "out"
    fruit.relabel("green", "pup")
    last = list(survey.log.entries())[-1].id
    export_survey(survey, out, ExportOptions(frozenset({"report", "workbook"})))
    counts = rows(out / "counts.csv")
    assert [total(counts, c, "pup") for c in ("count", "model_count", "frozen_count")] == [
        16,
        13,
        0,
    ]
    assert total(counts, "frozen_count", "cow") == len(rows(out / "frozen_dots.csv")) == 36
    (run,) = json.loads((out / "datapackage.json").read_text("utf-8"))["promview"]["runs"]
    assert (run["learnt_to"], run["model"]["checksum"]) == (last, survey.run().card.checksum)
    assert verify_export(out).intact


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("frozen_dots.csv", "3.jpg,cow", "3.jpg,pup"),
        ("model_dots.csv", "3.jpg,pup", "3.jpg,cow"),
        ("datapackage.json", '"learnt_to": "', '"learnt_to": "0'),
    ],
)
def test_verify_finds_what_was_changed_of_the_learning(fruit, tmp_path, name, old, new):
    fruit.relabel("green", "pup")
    export_survey(fruit.survey, out := tmp_path / "out", ExportOptions(frozenset()))
    (out / name).write_bytes((out / name).read_bytes().replace(old.encode(), new.encode(), 1))
    recompute(out)
    verdict = verify_export(out)
    assert not verdict.intact and "checksum" not in verdict.message


def test_count_applies_what_a_survey_teaches_unless_told_not_to(fruit, tmp_path):
    fruit.relabel("green", "pup")
    fruit.survey.close()
    command = ["count", str(fruit.plots.folder), "--survey", str(fruit.survey.path), "--out"]
    for name, options, pups in (("a", [], 16), ("b", ["--no-learning"], 3), ("c", [], 16)):
        assert main([*command, str(tmp_path / f"{name}.csv"), *options]) == 0
        assert total(rows(tmp_path / f"{name}.csv"), "count", "pup") == pups


def test_the_same_log_gives_the_same_shares_however_often_it_was_refitted(fruit):
    survey = fruit.survey
    for colour, class_id in (("green", "pup"), ("red", "cow")):
        for dot in fruit.dots(0, colour)[:3]:
            decide.relabel_dot(survey, fruit.id(0), dot.id, class_id)
            catch_up(survey)
    stepwise = [survey.store.results.refit(fruit.id(number)) for number in range(4)]
    switch.set_learning(survey, False)
    catch_up(survey)
    assert fruit.classes("green").count("pup") == 3
    decide.undo(survey)
    catch_up(survey)
    assert [survey.store.results.refit(fruit.id(number)) for number in range(4)] == stepwise
    assert fruit.classes("green").count("pup") == 16


def test_the_background_tells_what_followed_and_leaves_what_is_in_hand(fruit):
    survey, told, (x, y) = fruit.survey, [], fruit.at(1, "green")[0]
    hand = [Hand(fruit.id(1), {fruit.id(1): [Area.rectangle(x - 9, y - 9, 18, 18)]})]
    learning = Learning(survey, lambda: hand[0])
    learning.followed.connect(told.append)
    try:
        fruit.relabel("green", "pup")
        run_dry(learning)
        assert {change.photo for change in told[0].changes} == {fruit.id(1)}
        assert fruit.classes("green", [1]) == ["cow", "pup", "pup", "pup"]
        assert told[-1].text == "12 more became pup"
        assert {crop.dot.class_id for crop in told[-1].crops(survey)} == {"pup"}
        hand[0] = Hand()
        run_dry(learning)
        assert fruit.classes("green") == ["pup"] * 16
    finally:
        learning.close()


@pytest.mark.parametrize("counting_lasts", [True, False])
def test_the_counters_child_describes_or_else_the_learners_own(fruit, counting_lasts):
    """Either way the same is learnt, but only one of the two loads torch."""
    counter = Worker()
    counter.do(take_errands_for_ever)
    counting = CountingDriver(fruit.survey)
    counting.errand = counter.errand
    learning = Learning(fruit.survey, counting=counting)
    try:
        assert counter.errand(partial(int, "7")).result(120) == 7
        with pytest.raises(CancelledError):
            counter.errand(partial(int, "seven")).result(120)
        if not counting_lasts:
            counter.stop()
        fruit.relabel("green", "pup")
        run_dry(learning)
        assert fruit.classes("green") == ["pup"] * 16
        loaded = partial(eval, "'torch' in __import__('sys').modules")
        assert not counting_lasts or counter.errand(loaded).result(120)
        learning._child.do(partial(send_result, loaded))
        assert learning._child.messages.get(timeout=120) != counting_lasts
    finally:
        counter.stop()
        learning.close()


def test_learning_goes_on_without_a_photo_that_cannot_be_read(fruit):
    (fruit.plots.folder / "3.jpg").write_bytes(b"no longer a photo")
    fruit.relabel("green", "pup")
    catch_up(fruit.survey)
    assert fruit.classes("green") == ["pup"] * 12 + ["cow"] * 4


def test_a_page_holds_look_alikes_and_answers_give_scores_and_an_outlook(fruit):
    survey = fruit.survey
    catch_up(survey)
    like = grid.Crop(fruit.id(0), fruit.dots(0, "green")[0], 40, None, 0)
    page = look_alikes.page(survey, "cow", 16, like)
    assert {crop.dot for crop in page} == {d for n in range(4) for d in fruit.dots(n, "green")}
    grid.judge(survey, page[:10], "pup")
    assert outlook(survey).rates == [1.0]
    for number in range(4):
        for dot in fruit.dots(number, "red"):
            decide.relabel_dot(survey, fruit.id(number), dot.id, "cow")
    assert outlook(survey).rates == [1.0, 0.0, 0.0]
    cow, pup = class_scores(survey)
    assert (cow.answers, cow.f1, pup.f1) == (30, pytest.approx(0.8), 0)
    assert cow.low < 0.7 < 0.85 < cow.high
    for question in queue.head(survey, 100):
        decide.settle(
            survey, question.photo, survey.state(question.photo).region(question.region).outline
        )
    assert outlook(survey).move_on
