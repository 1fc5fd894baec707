import pytest
from answering import count_plots
from pypdf import PdfReader

from promview import api
from promview.exchange.export.package import ANSWERS, CHANGES, MEASURES
from promview.exchange.verify.verify import verify_export
from promview.survey.estimates.measures import define_measure
from promview.survey.files.opening import open_survey
from promview.survey.files.protecting import keep_protection
from promview.survey.protection import Protection
from promview.survey.review.decisions import DefineMeasure, MeasureKind
from tests.exchange.verify.test_verify import recompute

NAME, UNIT = "=Milk at <b>Secret</b> Bay", "@litres"


@pytest.fixture
def beach(blank_plots):
    with open_survey(count_plots(blank_plots)) as survey:
        milk = DefineMeasure("m", MeasureKind.VALUE, NAME, ("cow",), weights=(2.5,), unit=UNIT)
        define_measure(survey, milk)
        yield survey


def as_text(rows):
    guarded = {None: "", NAME: f"'{NAME}"}
    return [{key: guarded.get(cell, str(cell)) for key, cell in row.items()} for row in rows]


def test_the_export_the_report_and_the_api_give_the_same_answers(beach, export, spot_checked):
    spot_checked(beach, 10, missed="pup")
    out, read = (
        export(beach, "report", "workbook", scientific_names={}),
        api.read_survey(beach.path),
    )
    changes = out.rows(CHANGES)
    assert ",".join(changes[0]) == "grouping,group,class,from_visit,to_visit,plots,change,low,high"
    assert changes == as_text(read.changes) and out.rows(ANSWERS) == as_text(read.answers)
    by_key = {(r["grouping"], r["visit"], r["measure"], r["quantity"]): r for r in read.answers}
    assert by_key["survey", "June", "pup per cow", "total"]["covers"] == "counting error"
    assert by_key["survey", "June", NAME, "change"]["covers"].startswith("counting error and")
    pages = PdfReader(out.folder / "report.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    for expected in (
        f"{NAME} ({UNIT})",
        "From May to June, over 5 plots seen at both, pup",
        "The survey had 6 plots, 2 sites and 2 visits",
        "finite population correction",
        "Total, by plot",
    ):
        assert expected in text
    assert verify_export(out.folder).intact


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (CHANGES, "pup,May,June,5,4.8", "pup,May,June,5,5.8"),
        (ANSWERS, "pup,per plot,,5,", "pup,per plot,,6,"),
        (ANSWERS, "pup,whole site,,200,", "pup,whole site,,201,"),
        (ANSWERS, ",variation between plots", ",counting error and variation between plots"),
        (ANSWERS, "pup,total,,30,,,,,", "pup,total,,33,31,35,counting error,spot checks,"),
        (MEASURES, "2.5 ×", "3.5 ×"),
    ],
)
def test_verify_works_the_answers_out_again(beach, export, name, old, new):
    path = export(beach).folder / name
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode(), 1))
    recompute(path.parent)
    verdict = verify_export(path.parent)
    assert not verdict.intact and name in verdict.message


def test_a_protection_withholds_the_names_and_changes_no_answer(beach, export):
    def numbers(rows):
        return sorted((row["quantity"], row["value"], row["low"], row["high"]) for row in rows)

    exact = export(beach, scientific_names={})
    protected = export(beach, "report", coordinates="none", scientific_names={})
    keep_protection(beach, Protection("none"))
    read = api.read_survey(beach.path)
    files = (path for path in protected.folder.iterdir() if path.suffix != ".pdf")
    text = "".join(path.read_text(encoding="utf-8") for path in files) + str(read)
    text += "".join(
        page.extract_text() for page in PdfReader(protected.folder / "report.pdf").pages
    )
    assert not [word for word in ("Secret", "litres", "Cove", "June") if word in text]
    assert numbers(protected.rows(ANSWERS)) == numbers(exact.rows(ANSWERS))
    assert protected.rows(CHANGES) == as_text(read.changes)
    assert verify_export(protected.folder).intact
