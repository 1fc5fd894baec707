"""A small survey of plots whose answers can be worked out by hand."""

from promview.survey.counting.jobs import count_survey
from promview.survey.details.fields import set_details
from promview.survey.files.opening import open_survey

# Cows and pups, by site, plot and visit. Cove 4 was seen only in June.
COUNTS = {
    ("Cove", "1", "May"): (2, 1),
    ("Cove", "2", "May"): (4, 0),
    ("Cove", "3", "May"): (0, 0),
    ("Point", "1", "May"): (3, 1),
    ("Point", "2", "May"): (1, 2),
    ("Cove", "1", "June"): (3, 5),
    ("Cove", "2", "June"): (3, 5),
    ("Cove", "3", "June"): (0, 4),
    ("Cove", "4", "June"): (2, 2),
    ("Point", "1", "June"): (3, 6),
    ("Point", "2", "June"): (1, 8),
}


def count_plots(plots, counts=COUNTS):
    """Each photo is 2 m². Only Cove has an area: 100 m²."""
    details = {}
    for (site, plot, visit), (cows, pups) in counts.items():
        kinds = enumerate(["cow"] * cows + ["pup"] * pups)
        name = f"{len(details):02}.jpg"
        plots.photo(name, [(50 + 70 * (n % 5), 50 + 90 * (n // 5), kind) for n, kind in kinds])
        details[name] = {"site": site, "plot": plot, "visit": visit, "frame_area_m2": "2"}
    details["00.jpg"]["site_area_m2"] = "100"
    with open_survey(plots.folder) as survey:
        count_survey(survey, plots.choice())
        set_details(survey, {photo.id: details[photo.path] for photo in survey.photos})
    return plots.folder
