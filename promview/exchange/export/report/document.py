"""The report's pages, in order."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from reportlab.lib.pagesizes import A4
from reportlab.platypus import (
    BaseDocTemplate,
    Frame,
    Image,
    KeepTogether,
    PageTemplate,
    Spacer,
    Table,
)

from promview.errors import PromviewError
from promview.exchange.export.annotated import annotate
from promview.exchange.export.options import LICENCES, Progress, grouped
from promview.exchange.export.package import REPORT
from promview.exchange.export.report import answers, totals, wording
from promview.exchange.export.report.contents import Contents
from promview.exchange.export.report.findings import SUMMED, Example, Findings
from promview.exchange.export.report.methods import REFERENCE, paragraphs
from promview.exchange.export.report.plots import key, review_bar
from promview.exchange.export.report.style import (
    ACCENT,
    MARGIN,
    MUTED,
    SANS,
    WIDTH,
    Flowable,
    panel,
    short,
    table,
    text,
)
from promview.exchange.export.report.wording import percent, period
from promview.survey.survey import Survey
from promview.wording import counted, number

_PICTURES = 4
_PICTURE_SIDE = 1000  # pixels, about 300 to the inch
_MOST_LEFT_OUT = 25


def write_report(
    survey: Survey | None, findings: Findings, digest: str, progress: Progress
) -> None:
    """Without the survey, the report has no photos."""
    about = findings.about
    contents = Contents(findings)
    story = [
        *_opening(findings),
        *answers.headlines(contents),
        *totals.survey_totals(contents),
        *answers.made_of_classes(contents),
        text("Reading these numbers", "subheading"),
        *(text(note, "point") for note in wording.cautions(findings)),
        *answers.sheets(contents.wider),
        *answers.over_time(contents),
        *answers.sheets(contents.changes),
        *answers.sheets(contents.by_groups),
        *_methods(contents),
        *_review(findings),
        *_left_out(findings),
        *(_pictures(survey, findings, progress) if survey else ()),
        KeepTogether(list(_checking(digest))),
        *answers.sheets(contents.by_plot),
    ]

    def footer(canvas: Any, document: Any) -> None:
        canvas.setFillColor(ACCENT)
        canvas.rect(0, A4[1] - 8, A4[0], 8, stroke=0, fill=1)
        canvas.setFont(SANS, 6.5)
        canvas.setFillColor(MUTED)
        canvas.drawString(MARGIN, 30, f"promview {about.version} · digest {digest}")
        canvas.drawRightString(MARGIN + WIDTH, 30, f"Page {document.page}")

    frame = Frame(MARGIN, MARGIN, WIDTH, A4[1] - 2 * MARGIN, 0, 0, 0, 0)
    BaseDocTemplate(
        str(findings.package.folder / REPORT),
        pagesize=A4,
        pageTemplates=[PageTemplate(frames=[frame], onPage=footer)],
        title=about.title,
        author=about.exported_by,
        subject="Count report",
        creator=f"promview {about.version}",
        keywords=digest,
        pageCompression=False,  # so that the digest can be stamped in afterwards
        lang="en",
    ).build(story)


def _opening(findings: Findings) -> Iterator[Flowable]:
    about = findings.about
    yield text("COUNT REPORT", "kicker")
    yield text(short(about.title, 160), "title")
    facts = [
        f"Photos taken {period(findings.days)}" if findings.days else "",
        f"Exported {about.exported_at[:10]} by {short(about.exported_by, 80)}".removesuffix(" by "),
        LICENCES[about.licence][0] if about.licence else "",
    ]
    yield text(" · ".join(filter(None, facts)), "muted")
    yield Spacer(0, 14)


def _effort(findings: Findings) -> Flowable:
    # Visits to one plot are never added up, not even for a headline.
    visits = len(findings.whole) // max(len(findings.sums), 1)
    size = (
        (visits, "visits, shown apart")
        if findings.repeated
        else (sum(row["count"] or 0 for row in findings.whole), "objects counted")
    )
    figures = (
        (f"{findings.photos:,}", "photos counted"),
        (f"{size[0]:,}", size[1]),
        (percent(*findings.checked()), "of dots checked"),
        (f"{findings.spot_checks('checks'):,}", "random spot checks"),
    )
    return panel([[text(figure, "figure"), text(name, "muted")] for figure, name in figures])


def _review(findings: Findings) -> Iterator[Flowable]:
    bar = review_bar(findings.statuses)
    yield KeepTogether([text("Review", "heading"), _effort(findings), Spacer(0, 8), bar])
    heads = ["Class", "Model’s dots", "Added", "Removed", "Relabelled in", "Relabelled out", "Dots"]
    rows = [
        [name, *(number(sums.get(column)) for column in SUMMED[:-1])]
        for name, sums in findings.sums.items()
    ]
    shares = [2, 1.05, 0.9, 1.15, 1.3, 1.3, 1, 1.1, 1.25]
    yield table([*heads, "Checked", "Contested, open"], rows, shares)
    if findings.repeated:
        yield text("This table accounts for the work on all visits. It is no total.", "caption")
    elif findings.shares_ground:
        yield text(
            "This table is of whole photos, shared ground and all. It is no total.", "caption"
        )
    yield Spacer(0, 10)
    reviewers = [
        [name or "No name given", period(work.days), f"{work.decisions:,}", f"{len(work.photos):,}"]
        for name, work in sorted(findings.reviewers.items(), key=lambda each: -each[1].decisions)
    ]
    if reviewers:
        yield table(["Reviewer", "When", "Decisions", "Photos"], reviewers, [3, 3, 1, 1], words=2)
    else:
        yield text("Nobody has reviewed these counts.")
    if agreement := findings.about.agreement:
        yield text("Where two people reviewed the same ground", "subheading")
        yield text(agreement)


def _left_out(findings: Findings) -> Iterator[Flowable]:
    if rows := findings.left_out:
        yield text("Photos that are in no total", "heading")
        yield table(["Photo", "Why"], rows[:_MOST_LEFT_OUT], [2, 3], words=2)
        if len(rows) > _MOST_LEFT_OUT:
            yield text(
                f"The first {_MOST_LEFT_OUT} of {len(rows):,}. All are in photos.csv.", "caption"
            )


def _pictures(survey: Survey, findings: Findings, progress: Progress) -> Iterator[Flowable]:
    cells: list[list[Flowable]] = []
    for example in findings.examples:
        progress(len(cells) / _PICTURES, "Writing the report")
        # A photo that has gone, or changed, cannot illustrate its count; the next one does.
        with suppress(PromviewError):
            cells.append(_picture(survey, example))
        if len(cells) == _PICTURES:
            break
    if not findings.examples:
        return
    heading = text("Annotated photos", "heading")
    if not cells:
        yield from (heading, text("The photos’ files could not be read when this report was made."))
        return
    every = (0, 0), (-1, -1)
    style = [("VALIGN", *every, "TOP"), ("LEFTPADDING", *every, 0), ("RIGHTPADDING", *every, 6)]
    first, *rest = (
        Table([[*cells[start : start + 2], ""][:2]], [WIDTH / 2] * 2, style=style)
        for start in range(0, len(cells), 2)
    )
    legend = (
        f"The {counted(len(cells), 'photo')} with the most dots. A ring is the model’s dot, and a "
        "disc one that a person made or confirmed. A white line is the count frame, a red one an "
        "unsure area, and shaded ground is excluded."
    )
    yield KeepTogether(
        [heading, text(legend, "caption"), key(findings.package.about.classes), first]
    )
    yield from rest


def _picture(survey: Survey, example: Example) -> list[Flowable]:
    picture = annotate(
        survey, survey.photos[example.photo["photo_id"]], _PICTURE_SIDE, boldness=1.9
    )
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=85, subsampling=0)
    scale = (WIDTH / 2 - 6) / max(picture.size)
    counts = ", ".join(f"{row['count']:,} {row['class']}" for row in example.counts if row["count"])
    return [
        Image(encoded, picture.width * scale, picture.height * scale, hAlign="LEFT"),
        Spacer(0, 3),
        text(short(example.photo["image"], 100), "cell"),
        text(short(f"{counts or 'No dots'} · {example.photo['status']}"), "caption"),
    ]


def _methods(contents: Contents) -> Iterator[Flowable]:
    findings = contents.findings
    yield text("Methods", "heading")
    yield from map(text, paragraphs(contents))
    if findings.runs:
        yield text(REFERENCE, "caption")
    for model in {run.model.checksum: run.model for run in findings.runs}.values():
        yield text(f"The model “{short(model.name, 80)}”", "subheading")
        for fact in filter(None, (model.summary, *model.cautions)):
            yield text(fact, "point")
        yield text(f"SHA-256 {model.checksum}", "caption")


def _checking(digest: str) -> Iterator[Flowable]:
    yield text("Checking this export", "heading")
    yield text(
        "This report came with tables of every dot and every decision. The command "
        "“promview verify FOLDER” counts again from them and prints a digest. If it is the one "
        "below, neither this report nor any other file has changed since the export."
    )
    yield panel([[text(grouped(digest), "digest")]])
    yield text(
        "The digest is no signature. It does not say who made the export or that the counts are "
        "true, and someone who can replace this report can replace the digest too. Keep your own "
        "copy of it apart from the files.",
        "caption",
    )
