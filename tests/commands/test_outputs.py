"""A command replaces only promview's own unedited output of the same kind."""

import os

import pytest

from promview import api
from promview.cli import main
from promview.photos.finding import find_photos

HAND = b"image,class,x,y\na.jpg,cow,60,60\n"


def run(*words):
    return main([str(word) for word in words])


@pytest.fixture(params=["counts.csv", "dots.csv", "dots.pnt", "dots.json"])
def writer(request, plots):
    """A command that writes one file, and that file."""
    count = "count", plots.folder, "--densities", plots.root / "maps"
    out, survey = plots.root / request.param, plots.folder / "survey.promview"
    assert run(*count, "--out", plots.root / "first.csv", "--survey", survey) == 0
    words = count if request.param == "counts.csv" else ("dots", survey)
    return lambda *more: run(*words, "--out", out, *more), out


def test_only_its_own_unedited_output_is_replaced_unasked(writer, capsys):
    write, out = writer
    assert (write(), write()) == (0, 0)
    own = out.read_bytes()
    for content in HAND, own.replace(b"cow", b"calf", 1):
        out.write_bytes(content)
        assert write() == 2
        assert "give --replace" in capsys.readouterr().err
        assert out.read_bytes() == content
    assert (write("--replace"), out.read_bytes()) == (0, own)


def test_an_output_that_is_a_dead_link_is_named(writer, make_link, capsys):
    write, out = writer
    make_link(out, out.name)
    assert write() == 2
    assert f"{out.name} is a link that leads nowhere" in capsys.readouterr().err


def test_on_a_drive_that_keeps_only_whole_seconds(writer, monkeypatch):
    write, out = writer
    utime = os.utime
    monkeypatch.setattr(os, "utime", lambda path, ns=None: utime(path, (10**9, 10**9)))
    assert (write(), write()) == (0, 0)
    out.write_bytes(HAND)
    assert write() == 2


def test_counts_and_dots_do_not_replace_each_other(survey, plots):
    count = "count", plots.folder, "--densities", plots.root / "maps", "--out"
    dots = "dots", plots.folder, "--out"
    assert (run(*count, plots.root / "a.csv"), run(*dots, plots.root / "a.csv")) == (0, 2)
    assert (run(*dots, plots.root / "b.csv"), run(*count, plots.root / "b.csv")) == (0, 2)


def test_plots_and_annotated_photos_are_never_counted_and_replace_no_picture(survey, plots):
    (plots.folder / "labels.csv").write_bytes(HAND)
    drawn = plots.folder / "plots"
    evaluate = "evaluate", plots.folder, "--densities", plots.root / "maps", "--plots", drawn
    assert (run(*evaluate), run(*evaluate)) == (0, 0)
    assert run("export", plots.folder, "--out", plots.root / "e", "--formats", "images") == 0
    (plots.root / "e" / "annotated").rename(plots.folder / "best")
    assert find_photos(plots.folder) == ["a.jpg", "b.jpg", "north/c.jpg"]
    (drawn / "review.png").write_bytes(own := (plots.folder / "a.jpg").read_bytes())
    assert run(*evaluate) == 2
    assert (drawn / "review.png").read_bytes() == own


@pytest.mark.parametrize("target", ["link", "gone"])
@pytest.mark.parametrize(
    "words",
    [
        "import link t.csv",
        "import photos link",
        "dots link --out d.csv",
        "count photos --out c.csv --survey link",
        "export photos --out link/export",
    ],
)
def test_a_link_that_leads_nowhere_is_named(plots, monkeypatch, make_link, capsys, words, target):
    monkeypatch.chdir(plots.root)
    make_link(plots.root / "link", target)
    assert run(*words.split()) == 2
    assert "link is a link that leads nowhere" in capsys.readouterr().err
    with pytest.raises(api.PromviewError, match="leads nowhere"):
        api.read_survey("link")
