def counts(reviewer):
    return {row.name: row.count for row in reviewer.page.sidebar.survey_counts.rows}


def test_a_class_key_relabels_the_contested_dot_and_enter_moves_on(reviewer):
    assert counts(reviewer) == {"bull": 1, "cow": 3, "pup": 1}
    reviewer.press("Return")
    assert "Classes compete here" in reviewer.words()
    reviewer.press("3", "Return")
    assert counts(reviewer) == {"bull": 1, "cow": 2, "pup": 2}
    assert reviewer.survey.photos[reviewer.controller.photo].path == "b.jpg"
