import pytest

from promview.cli import main
from promview.survey.details.fields import all_details
from promview.survey.files.opening import open_survey
from promview.survey.review import decide


def details(folder, text):
    (table := folder.parent / "details.csv").write_text(text, encoding="utf-8")
    return main(["details", str(folder), str(table)])


def by_path(survey):
    return {photo.path: all_details(survey)[photo.id] for photo in survey.photos}


def test_details_are_set_as_one_step_before_or_after_counting(plots, capsys):
    sheet = "Photo;Site;Plot;Date\na;Cove;1;21.06.2026\nc.JPG;Point;1;\nz;Cove;2;\n"
    assert details(plots.folder, sheet) == 0
    assert "match nothing in the survey: 1 (z)" in capsys.readouterr().out
    plots.photo("z.jpg", [])
    assert details(plots.folder, sheet) == 0
    assert details(plots.folder, 'site,site_area_ha\ncove,"1,5"\n') == 0
    with open_survey(plots.folder) as survey:
        assert by_path(survey) == {
            "a.jpg": {"site": "Cove", "plot": "1", "visit": "2026-06-21", "site_area_m2": "15000"},
            "b.jpg": {},
            "north/c.jpg": {"site": "Point", "plot": "1"},
            "z.jpg": {"site": "Cove", "plot": "2", "site_area_m2": "15000"},
        }
        decide.undo(survey)
        assert by_path(survey)["z.jpg"] == {"site": "Cove", "plot": "2"}


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("image,date\na.jpg,01/02/2026\n", "line 2"),
        ("site,area\nCove,300\n", "site area or frame area"),
        ("image,site area (acres)\na.jpg,3\n", "in acres"),
        ("name,habitat\na.jpg,dune\n", "needs a column named image"),
    ],
)
def test_a_table_that_is_refused_leaves_no_survey(plots, capsys, sheet, cause):
    assert details(plots.folder, sheet) == 2
    assert cause in capsys.readouterr().err
    assert not list(plots.folder.glob("*.promview*"))
