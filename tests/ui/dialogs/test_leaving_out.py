def total(surveyor):
    return sum(count for count, _ in surveyor.survey.sums().values())


def test_a_photo_is_left_out_only_with_a_reason_and_can_come_back(reviewer):
    photo = reviewer.survey.photos[reviewer.controller.photo]
    reviewer.choose("Leave this photo out")
    reviewer.press("Return")
    assert "Give a reason" in reviewer.words() and total(reviewer) == 5
    reviewer.type("Fogged lens")
    reviewer.press("Return")
    assert reviewer.survey.photos[photo.id].excluded == "Fogged lens"
    assert total(reviewer) == 5 - photo.count
    reviewer.choose("What is left out")
    reviewer.click("Count it again")
    assert total(reviewer) == 5 and "Nothing is left out" in reviewer.words()


def test_an_area_is_dragged_out(reviewer):
    reviewer.controller.show_place(reviewer.survey.photos.page(0, 1)[0].id, (0, 0, 400, 320))
    reviewer.settle()
    reviewer.press("X")
    reviewer.drag(reviewer.page.canvas, (30, 30), (110, 110))
    reviewer.type("Glare")
    reviewer.press("Return")
    assert total(reviewer) == 4
