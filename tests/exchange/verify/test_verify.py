import csv
import hashlib
import json
import random
import shutil
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from promview.errors import PromviewError
from promview.exchange.export.manifest import BLANK_DIGEST, digest, seal, stamped
from promview.exchange.verify.verify import verify_export
from promview.geometry import Area
from promview.survey.counting.jobs import count_survey
from promview.survey.details.fields import set_details
from promview.survey.estimates import totals
from promview.survey.files import relinking
from promview.survey.files.merging import merge
from promview.survey.files.opening import open_survey
from promview.survey.files.restoring import restore
from promview.survey.review import decide
from promview.survey.spot_checks import checks


def recompute(folder, sealed=True):
    """What a careful forger does after an edit: bring the manifest up to date."""
    path = folder / "datapackage.json"
    manifest = json.loads(path.read_text(encoding="utf-8"))
    for each in manifest["resources"]:
        content = (folder / each["path"]).read_bytes()
        each |= {"bytes": len(content), "hash": f"sha256:{hashlib.sha256(content).hexdigest()}"}
    if sealed:
        manifest["digest"] = digest(manifest)
        manifest["seal"] = seal(manifest)
    path.write_text(json.dumps(manifest), encoding="utf-8")


def edit_rows(out, name, change):
    rows = out.rows(name)
    columns = list(rows[0])
    change(rows)
    with (out.folder / name).open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)


def cell(index, column, value):
    return lambda rows: rows[index].update({column: value})


def complaint(out, *arguments):
    verdict = verify_export(out.folder, *arguments)
    assert not verdict.intact
    return verdict.message


def test_an_untouched_export_is_intact_wherever_it_goes(field_survey, export, tmp_path):
    out = export(field_survey, "all")
    moved = out.folder.rename(tmp_path / "données reçues")
    (moved / "Thumbs.db").touch()
    verdict = verify_export(moved, out.digest[:16].upper(), field_survey.folder)
    assert verdict.intact
    assert verdict.digest == out.digest


def test_one_more_byte_in_any_file_is_found(field_survey, export):
    out = export(field_survey, "all")
    for each in out.json("datapackage.json")["resources"]:
        path = out.folder / each["path"]
        content = path.read_bytes()
        path.write_bytes(content + b"\n")
        assert complaint(out).startswith(f"{each['path']} does not match its checksum")
        path.unlink()
        assert complaint(out) == f"{each['path']} is missing."
        path.write_bytes(content)
    (out.folder / "counts (corrected).csv").touch()
    assert "counts (corrected).csv is not part" in complaint(out)


EDITS = [
    ("counts.csv", cell(2, "count", "3"), "counts.csv, a.jpg, pup: count is 3, but 2 follows"),
    ("counts.csv", cell(0, "added", "0"), "counts.csv, a.jpg, bull: added is 0, but 1"),
    ("counts.csv", cell(3, "status", "fully reviewed"), "counts.csv, b.jpg, bull: status"),
    ("counts.csv", cell(6, "count", "0"), "counts.csv, broken.jpg, bull: count is 0, but empty"),
    ("counts.csv", cell(0, "count", "many"), "counts.csv, line 2"),
    ("counts.csv", cell(0, "count_low", "9"), "out of order"),
    ("counts.csv", lambda rows: rows.pop(), "counts.csv lacks a row for north/c.jpg, pup"),
    ("counts_wide.csv", cell(0, "cow", "7"), "counts_wide.csv, a.jpg: cow is 7"),
    ("totals.csv", cell(1, "count", "20"), "totals.csv, by survey, cow: count is 20, but 2"),
    ("totals.csv", cell(4, "group", "Elsewhere"), "totals.csv, by site lacks a row"),
    ("totals.csv", cell(1, "count_per_m2", "9"), "totals.csv, cow: count_per_m2 is 9.0"),
    ("counts.csv", cell(1, "count_per_m2_high", "9"), "a.jpg, cow: count_per_m2_high is 9.0"),
    ("dots.csv", cell(0, "x", "1"), "x is 1.0, but 60.0"),
    ("dots.csv", lambda rows: rows.pop(), "dots.csv lacks a row for map.tif"),
    ("dots.csv", lambda rows: rows.append(rows[0]), "dots.csv has rows for a.jpg"),
    ("model_dots.csv", cell(3, "class", "pup"), "model_dots.csv, b.jpg"),
    ("model_dots.csv", lambda rows: rows.pop(2), "model_dots.csv, a.jpg"),
    ("decisions.csv", cell(1, "who", "Bo"), "decisions.csv, entry 2, a.jpg: who is “Bo”"),
    ("decisions.csv", cell(3, "in_force", "yes"), "decisions.csv, entry 4, a.jpg: in_force"),
    ("photos.csv", cell(0, "site", "Elsewhere"), "photos.csv, a.jpg: site is “Elsewhere”"),
    ("photos.csv", lambda rows: rows.append(rows[0]), "lists a photo twice"),
]


def test_an_edited_table_is_named_even_with_every_checksum_recomputed(field_survey, export):
    out = export(field_survey)
    for name, change, expected in EDITS:
        content = (out.folder / name).read_bytes()
        edit_rows(out, name, change)
        recompute(out.folder)
        assert expected in complaint(out)
        (out.folder / name).write_bytes(content)
    recompute(out.folder)
    assert verify_export(out.folder).intact


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda log: log[1].update(who="Bo"), "entry 2 (relabel by Bo), has been altered"),
        (lambda log: log[2]["body"].update(after=[]), "entry 3 (add by Åsa), has been altered"),
        (lambda log: log.pop(2), "entry 3 (add by Åsa), breaks the chain"),
        (lambda log: log.insert(1, log.pop(2)), "entry 2 (add by Åsa), breaks the chain"),
        (lambda log: log.append(log[-1]), "breaks the chain"),
        (lambda log: log.pop(), "entries were cut or added"),
        (lambda log: log.append([]), "cannot be read"),
    ],
)
def test_an_edited_log_is_named(field_survey, export, change, expected):
    out = export(field_survey)
    path = out.folder / "log.jsonl"
    entries = [json.loads(line) for line in path.read_text().splitlines()]
    change(entries)
    path.write_text("".join(f"{json.dumps(entry)}\n" for entry in entries))
    recompute(out.folder)
    assert expected in complaint(out)


def test_the_other_formats_must_agree_with_the_tables(field_survey, export):
    def workbook(path):
        book = openpyxl.load_workbook(path)
        book["Counts"]["C2"] = 40
        book.save(path)

    def layer(path):
        path.write_bytes(path.read_bytes().replace(b'"pup": 2', b'"pup": 9'))

    def archive(path, said=b"absent", instead=b"present"):
        with zipfile.ZipFile(path) as old:
            members = {name: old.read(name) for name in old.namelist()}
        with zipfile.ZipFile(path, "w") as new:
            for name, content in members.items():
                new.writestr(name, content.replace(said, instead))

    for kind, name, change, expected in [
        ("workbook", "survey.xlsx", workbook, "sheet Counts, a.jpg, bull: count is 40"),
        ("geojson", "photos.geojson", layer, "photos.geojson, line 2"),
        ("darwin-core", "darwin-core.zip", archive, "occurrence.txt, line 6"),
        ("darwin-core", "darwin-core.zip", partial(archive, said="Åsa".encode()), "eml.xml"),
        ("darwin-core", "darwin-core.zip", partial(archive, said=b"adding 1"), "“adding 1"),
    ]:
        out = export(field_survey, kind)
        change(out.folder / name)
        recompute(out.folder)
        assert expected in complaint(out)


def test_what_cannot_be_recomputed_is_held_by_the_digest(field_survey, export):
    out = export(field_survey, "report")
    edit_rows(out, "counts.csv", cell(0, "prominence", "0.1234"))
    recompute(out.folder, sealed=False)
    assert "does not match its digest" in complaint(out)
    recompute(out.folder)
    assert "not the one in report.pdf" in complaint(out)

    report = out.folder / "report.pdf"
    forged = out.json("datapackage.json")["digest"]
    report.write_bytes(report.read_bytes().replace(out.digest.encode(), forged.encode()))
    recompute(out.folder, sealed=False)
    assert "report.pdf was changed" in complaint(out)

    # This is the limit of a digest that is no signature: only one kept elsewhere can tell now.
    content = stamped(
        report.read_bytes().replace(forged.encode(), out.digest.encode()), out.digest, forged
    )
    report.write_bytes(content)
    recompute(out.folder)
    assert verify_export(out.folder).intact
    assert "not the one that you gave" in complaint(out, out.digest)


def replace_report(folder, content):
    """Append the digest and reseal, which leaves the digest as it was."""
    manifest = json.loads((folder / "datapackage.json").read_bytes())
    (folder / "report.pdf").write_bytes(content + f"\n%{manifest['digest']}\n".encode())
    recompute(folder)
    return manifest["digest"]


def test_the_digest_covers_every_byte_of_the_report(field_survey, export):
    out = export(field_survey, "report")
    content = (out.folder / "report.pdf").read_bytes()
    for forged in (content, content.replace(b"not population", b"all population"), b"%PDF-1.4"):
        assert replace_report(out.folder, forged) == out.digest
        assert "report.pdf was changed" in complaint(out, out.digest)


def test_the_report_must_show_the_tables_figures_whatever_the_digest(field_survey, export):
    out = export(field_survey, "report")
    report, path = out.folder / "report.pdf", out.folder / "datapackage.json"
    blank = stamped(report.read_bytes(), out.digest, BLANK_DIGEST)
    for old, new, expected in [
        (b"(2) Tj", b"(9) Tj", "report.pdf does not show what the tables do"),
        (b"(0.0", b"(0.7", "report.pdf does not show what the tables do"),
        (b"adding 1", b"adding 7", "report.pdf does not say “adding 1"),
        (blank, BLANK_DIGEST.encode(), "report.pdf cannot be read"),
    ]:
        forged, manifest = blank.replace(old, new, 1), out.json(path.name)
        manifest["promview"]["unstamped_report"] = hashlib.sha256(forged).hexdigest()
        path.write_text(json.dumps(manifest))
        report.write_bytes(stamped(forged, BLANK_DIGEST, digest(manifest)))
        recompute(out.folder)
        assert expected in complaint(out)


def test_a_replaced_report_is_found_in_an_export_of_format_1(survey, export, tmp_path):
    old = shutil.copytree(Path(__file__).parents[2] / "stored/0.1.0/export", tmp_path / "old")
    assert verify_export(old).intact
    kept = replace_report(old, (export(survey, "report").folder / "report.pdf").read_bytes())
    verdict = verify_export(old, kept)
    assert not verdict.intact
    assert "report.pdf does not show what the tables do" in verdict.message


@pytest.mark.parametrize(
    "name", ["גמל 2 א", "طائر 12", "草地 7", "x" * 400, "7", "Page 1", "a\u00adb"]
)
def test_a_report_in_any_script_verifies(field_survey, export, name):
    photo = field_survey.photos.page(0, 1)[0].id
    decide.add_dot(field_survey, photo, 9, 9, decide.define_class(field_survey, name))
    set_details(field_survey, {photo: {"site": name}})
    verdict = verify_export(export(field_survey, "report", title=name).folder)
    assert verdict.intact, verdict.message


def test_a_broken_link_among_the_photos_is_named_and_the_export_is_not_blamed(
    survey, export, make_link
):
    out, folder = export(survey), survey.folder
    make_link(folder / "stray.jpg", "nowhere.jpg")
    (folder / "loop.jpg").symlink_to("loop.jpg")
    verdict = verify_export(out.folder, "", folder)
    assert verdict.intact
    assert "stray.jpg: it is a broken link" in verdict.notes[0]
    (folder / "b.jpg").unlink()
    (folder / "b.jpg").symlink_to("nowhere.jpg")
    with pytest.raises(PromviewError, match=r"b\.jpg: it is a broken link\. The export is intact"):
        verify_export(out.folder, "", folder)


def test_a_manifest_with_a_value_of_the_wrong_kind_says_where(survey, export):
    out = export(survey)
    manifest = out.json("datapackage.json")
    manifest["promview"]["classes"][1]["name"] = 5
    (out.folder / "datapackage.json").write_text(json.dumps(manifest))
    assert "promview.classes[1].name" in complaint(out)


def test_another_photo_under_the_same_name_is_found(survey, plots, export):
    out = export(survey)
    plots.photo("b.jpg", [])
    assert complaint(out, "", plots.folder).startswith("b.jpg is not in photos")


@pytest.mark.parametrize(
    "text",
    ["", "[]", "{}", '{"promview": {"format": 1}, "resources": [1]}', "[" * 100_000],
    ids=len,
)
def test_a_damaged_manifest_fails_plainly(survey, export, text):
    out = export(survey)
    (out.folder / "datapackage.json").write_text(text)
    assert "datapackage.json" in complaint(out)


def test_a_manifest_cannot_send_the_check_outside_its_folder(survey, export):
    out = export(survey)
    manifest = out.json("datapackage.json")
    manifest["resources"].append({"path": "../photos/a.jpg"})
    (out.folder / "datapackage.json").write_text(json.dumps(manifest))
    assert complaint(out) == "../photos/a.jpg is missing."


def test_oversized_parts_are_refused_unread(survey, export):
    out = export(survey, "workbook")
    with zipfile.ZipFile(out.folder / "survey.xlsx", "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", b" " * 10_000_000)
    assert "far more than the CSV tables" in complaint(out)
    (out.folder / "counts.csv").write_bytes(b"," * 2_000_000)
    assert "counts.csv has a line of over 1 MB" in complaint(out)


def test_a_newer_format_is_not_called_altered(survey, export):
    out = export(survey)
    (out.folder / "datapackage.json").write_text('{"promview": {"format": 99, "version": "9"}}')
    with pytest.raises(PromviewError, match="newer promview"):
        verify_export(out.folder)


def test_a_photo_that_was_altered_and_counted_afresh_verifies(field_survey, plots, export):
    altered = field_survey.photos.page(0, 1)[0]
    plots.photo("a.jpg", [(50, 50, "bull")])
    relinking.rescan(field_survey)
    assert verify_export(export(field_survey).folder).intact
    relinking.start_afresh(field_survey, altered.id)
    count_survey(field_survey, plots.choice())
    out = export(field_survey, "images")
    assert [row["count"] for row in out.rows("photos.csv") if "a.jpg" in row["image"]] == ["", "1"]
    assert verify_export(out.folder, "", plots.folder).intact


def test_a_restored_survey_verifies(field_survey, export):
    field_survey.close()
    field_survey.path.write_bytes(b"damaged")
    restore(field_survey.path)
    with open_survey(field_survey.path) as survey:
        out = export(survey)
    assert out.rows("decisions.csv")[-1]["action"] == "restore"
    assert verify_export(out.folder).intact


def work_at_random(survey, chance):
    for _ in range(25):
        photo = chance.choice(list(survey.photos)).id
        x, y = chance.uniform(0, 300), chance.uniform(0, 220)
        area, kind = Area.rectangle(x, y, 100, 100), chance.choice(survey.classes).id
        dots = survey.state(photo).dots.all()
        deeds = [
            (decide.add_dot, photo, x, y, kind),
            (decide.settle, photo, area),
            (decide.settle, photo, area, [(x + 9, y + 9, kind)]),
            (decide.mark_unsure, photo, area),
            (decide.review_photo, photo),
            (decide.exclude, photo, chance.choice([area, area, None]), "overlap"),
            (decide.set_frame, chance.choice([photo, None]), Area.rectangle(x / 9, 9, 300, 280)),
            (set_details, {photo: {chance.choice(["plot", "visit", "site"]): chance.choice("12")}}),
            (set_details, {None: {"frame_area_m2": str(x + 1)}}),
            (decide.undo,),
            (decide.redo,),
        ]
        if dots:
            dot = chance.choice(dots).id
            deeds += [
                (decide.remove_dot, photo, dot),
                (decide.relabel_dot, photo, dot, kind),
                (decide.move_dot, photo, dot, x, y),
            ]
        deed, *arguments = chance.choice(deeds)
        deed(survey, *arguments)


@pytest.mark.parametrize("seed", range(6))
def test_any_history_verifies(survey, plots, export, tmp_path, seed):
    """Review, a second model, a spot check, and a merge with a colleague's copy."""
    chance = random.Random(seed)
    copy = shutil.copy(survey.path, plots.folder / "colleague.promview")
    if totals.draw_next(survey, np.random.default_rng(seed)):
        check = checks.current(survey)
        checks.skip(survey, check)
    work_at_random(survey, chance)
    with open_survey(copy) as theirs:
        theirs.set_setting("reviewer", "second")
        work_at_random(theirs, chance)
    merge(survey, copy)
    for name in ("a.jpg", "b.jpg", "north/c.jpg"):
        plots.density(name, [(62, 58, "pup"), (250, 200, "bull")], "other maps")
    count_survey(survey, plots.choice("other maps"))
    work_at_random(survey, chance)
    verdict = verify_export(export(survey, *["report"] * (seed < 2)).folder)
    assert verdict.intact, verdict.message
