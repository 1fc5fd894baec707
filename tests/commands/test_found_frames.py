import csv

from drawn_frames import frame_plots

from promview.cli import main
from promview.geometry import Area
from promview.survey.details import quadrats
from promview.survey.files.opening import open_survey


def test_found_frames_are_counted_and_a_photo_without_one_is_not(blank_plots, capsys):
    plots = frame_plots(blank_plots)
    out, file = plots.root / "counts.csv", plots.root / "s.promview"

    def count():
        words = "count", plots.folder, "--out", out, "--survey", file, "--find-frames"
        more = "--frame-size", "50x50cm", "--densities", plots.root / "maps", "--no-learning"
        status = main(list(map(str, (*words, *more))))
        rows = csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines())
        return status, {row["image"]: row["count"] for row in rows if row["class"] == "cow"}

    status, counts = count()
    assert (status, counts["a.jpg"], counts["b.jpg"]) == (1, "1", "1")
    assert not counts.get("c.jpg")
    told = capsys.readouterr().err
    assert "c.jpg: No frame was found" in told and "d.jpg: " in told

    with open_survey(file) as survey:
        for photo in quadrats.unframed(survey):
            quadrats.accept(survey, photo.id, Area.rectangle(10, 10, 300, 300))
    status, counts = count()
    assert (status, counts["c.jpg"]) == (0, "2")
