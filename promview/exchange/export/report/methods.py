"""The methods, to paste into a paper. Each sentence says only what the export bears out."""

from promview.exchange.export.report.contents import Contents
from promview.exchange.export.report.findings import Findings
from promview.exchange.export.report.wording import not_looked_for, percent, period
from promview.survey.review.decisions import MeasureKind
from promview.survey.statuses import Quantity
from promview.wording import counted, listed

REFERENCE = (
    "O’Reilly, Leontidis and Hanheide. How Many, but How Sure? Class Competition as a Confidence "
    "Proxy in Multi-Class Density-Based Counting. arXiv:2610.23611."
)


def paragraphs(contents: Contents) -> list[str]:
    findings = contents.findings
    parts = (
        _design(findings),
        _counting(findings) + _review(findings) + _learning(findings),
        _intervals(findings),
        *([paragraph] for paragraph in findings.about.spot_check_methods),
        _measures(contents),
        _between_plots(contents),
    )
    return [" ".join(sentences) for sentences in parts if sentences]


def _design(findings: Findings) -> list[str]:
    classes = [
        each.name + (f" ({each.scientific_name})" if each.scientific_name else "")
        for each in findings.about.classes
    ]
    taken = f" taken {'from' if len(findings.days) > 1 else 'on'} {period(findings.days)}"
    sentences = [
        f"We counted {listed(classes) or 'objects'} in {counted(findings.photos, 'photo')}"
        f"{taken if findings.days else ''}, using promview {findings.about.version}."
    ]
    sizes = {
        "plot": sum(bool(plot) for _, plot in findings.plots),
        "site": len({site for site, _ in findings.plots if site}),
        "visit": len({row["visit"] for row in findings.whole if row["visit"] and row["photos"]}),
    }
    if parts := [counted(size, noun) for noun, size in sizes.items() if size]:
        sentences.append(f"The survey had {listed(parts)}.")
    if frame := findings.about.frame:
        width, height = (max(side) - min(side) for side in zip(*frame, strict=True))
        sentences.append(
            f"Objects were counted inside a frame that spans {width:,.0f} × {height:,.0f} pixels, "
            "where a photo had no frame of its own."
        )
    if areas := [area for area in findings.areas if area]:
        each = " to ".join(dict.fromkeys(map(_area, (min(areas), max(areas)))))
        some = f", in the {counted(len(areas), 'photo')} with an area" * (None in findings.areas)
        whole = f"{_area(sum(areas))} m²" + " over all visits" * findings.repeated
        ground = whole if findings.shares_ground else f"{each} m² a photo"
        sentences.append(f"The counted ground was {ground}{some}.")
    if findings.shares_ground:
        sentences.append(
            "Overlapping photos were placed together, and each piece of ground was counted in the "
            "photo taken most nearly above it."
        )
    if findings.left_out:
        further = counted(len(findings.left_out), "further photo")
        sentences.append(f"We left out {further}, excluded or not counted.")
    return sentences + not_looked_for(findings)


def _area(area: float) -> str:
    return f"{area:,.0f}" if area >= 100 else f"{area:.3g}"


def _counting(findings: Findings) -> list[str]:
    models = {(run.model.name, run.model.checksum) for run in findings.runs}
    named = [f"“{name}” (SHA-256 {checksum[:12]})" for name, checksum in sorted(models)]
    return [
        f"Dots were proposed from the density maps of {listed(named)}, and places where "
        "classes compete were ranked for review, after O’Reilly, Leontidis and Hanheide "
        "(arXiv:2610.23611)."
    ] * bool(models)


def _review(findings: Findings) -> list[str]:
    if not findings.reviewers:
        return ["No dots were reviewed, so the counts are the model’s own."]
    total, (checked, dots) = findings.total, findings.checked()
    # Those who gave no name cannot be told apart.
    who = "reviewers" if "" in findings.reviewers else counted(len(findings.reviewers), "reviewer")
    sentences = [
        f"In all, {who} made or confirmed "
        f"{checked:,} of the {counted(dots, 'dot')} "
        f"({percent(checked, dots)}), adding {total('added'):,}, "
        f"removing {total('removed'):,} and relabelling "
        f"{total('relabelled_in'):,}, and reviewed "
        f"{counted(findings.statuses['fully reviewed'], 'photo')} in full."
    ]
    if findings.imported:
        sentences.append("Some of these dots were imported from existing labels.")
    return sentences


def _learning(findings: Findings) -> list[str]:
    last = next((run.learnt_to for run in findings.runs if run.learnt_to), None)
    if last is None:
        unlearnt = "Review changed only the dots that were judged: nothing was learnt from it."
        return [unlearnt] * bool(findings.runs and findings.reviewers)
    moved = [
        f"{name} from {findings.frozen[name]:,} to {sums['model_count']:,}"
        for name, sums in findings.sums.items()
        if findings.frozen[name] != sums["model_count"]
    ]
    photos = "whole photos, shared ground and all" if findings.shares_ground else "all photos"
    return [
        "A Gaussian process on image features (DINOv2) learnt from the review, up to the decision "
        f"{last}, and revised the dots that nobody had judged.",
        f"Over {photos}, that changed the model’s count of {listed(moved)}."
        if moved
        else "That changed no class’s total.",
    ]


def _intervals(findings: Findings) -> list[str]:
    bases = {row["basis"] for row in findings.whole if row["count"] is not None}
    sentences = []
    if "spot checks" in bases:
        skipped = findings.spot_checks("skipped")
        sentences.append(
            f"Totals and 95% intervals were estimated from "
            f"{counted(findings.spot_checks('checks'), 'cell')}, drawn at random with recorded "
            "probabilities"
            + (
                f"; another {skipped:,} drawn but not answered widen the intervals."
                if skipped
                else "."
            )
        )
    if None in bases:
        which = "The totals" if bases == {None} else "Some totals"
        sentences.append(f"{which} have no interval, as too few random spot checks were made.")
    if findings.repeated:
        sentences.append("Repeat visits to a plot were totalled separately.")
    sentences.append("Totals refer to the photographed area, and assume that reviewers are right.")
    return sentences


def _measures(contents: Contents) -> list[str]:
    made = [
        each for each in contents.measures if each.meaning.lower() not in ("", each.name.lower())
    ]
    kinds = {each.kind for each in contents.measures}
    sentences = [f"“{each.name}” is {each.meaning}." for each in made]
    if MeasureKind.VALUE in kinds:
        sentences.append("Values per object were taken as exact.")
    if MeasureKind.SPECIES in kinds:
        sentences.append(
            "Classes with one scientific name were one species, which was present where it had a "
            "dot, with no correction for detection."
        )
    return sentences


def _between_plots(contents: Contents) -> list[str]:
    changes = contents.of(Quantity.CHANGE)
    if not (contents.wider or changes):
        return []
    sentences = [
        "Plots were treated as a simple random sample. Means per plot and per m² have Student’s t "
        "intervals, extended away from zero by a score correction for variance that grows with "
        "the mean. Ratios and shares are of sums over plots, with Wilson intervals on the "
        "effective number of objects (Korn and Graubard, Survey Methodology 24, 1998)."
    ]
    if contents.of(Quantity.WHOLE_SITE, "site") or contents.of(Quantity.WHOLE_SITE):
        sentences.append(
            "A site’s total is its density times its area, with a finite population correction, "
            "and sites were summed as strata."
        )
    if changes:
        sentences.append(
            "Change is the mean difference over the plots seen at both visits, with the same "
            "interval as a mean, and no adjustment for the number of comparisons."
        )
    sentences.append(
        "Where counting error was estimated, it was added in quadrature on each side. With few "
        "plots and very clumped counts, these intervals cover less than 95%."
    )
    return sentences
