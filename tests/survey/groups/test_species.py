import pytest
from hypothesis import given
from hypothesis import strategies as st

from promview.errors import PromviewError
from promview.survey.groups import species

NAMES = [("Knapweed", ""), ("Lady’s bedstraw", "")]
BOTH = [("Knapweed", "Centaurea nigra"), ("Lady’s bedstraw", "Galium verum")]


@pytest.mark.parametrize(
    "text",
    [
        "Knapweed\r\n\r\n Lady’s  bedstraw \r\nKNAPWEED",
        "Knapweed, Lady’s bedstraw",
        '"Knapweed";"Lady’s bedstraw";',
        "1. Knapweed\n2) Lady’s bedstraw",
        "• Knapweed\n- Lady’s bedstraw",
        "\ufeffNorth meadow, 2025\n\nSpecies\nKnapweed\nLady’s bedstraw",
        "1\tKnapweed\t12%\n2\tLady’s bedstraw\t3",
    ],
)
def test_a_plain_list_is_read_however_it_is_set_out(text):
    assert species.read_list(text) == NAMES


@pytest.mark.parametrize("separator", ["\t", ";", ","])
@pytest.mark.parametrize("headings", [("Latin name", "Name"), ("SPECIES", "common_name")])
def test_headings_pair_names_and_leave_other_columns_out(separator, headings):
    rows = [("Flora",), ("No", *headings, "Notes")]
    rows += [("1", latin, name, "by the gate") for name, latin in BOTH]
    assert species.read_list("\n".join(map(separator.join, rows))) == BOTH


def test_headings_are_no_species_and_a_cell_may_hold_a_line_break():
    assert species.read_list("Name\tFamily") == []
    assert species.read_list('Name\n"Red\nclover"') == [("Red clover", "")]


@given(st.text())
def test_a_list_reads_the_same_when_it_is_shown_again(text):
    found = species.read_list(text[:70])
    assert species.read_list(species.as_text(found)) == found


@pytest.mark.parametrize("text", ["a" * 81, "ab\n" * 700_000, '"' + "ab\n" * 100_000])
def test_what_is_no_list_is_refused(text):
    with pytest.raises(PromviewError):
        species.read_list(text)
