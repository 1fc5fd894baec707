"""The pages of an open survey. Each is imported and built when it is first shown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PageEntry:
    name: str  # as actions and `Controller.show_page` call it
    title: str
    source: str  # "module:Class"


PAGES = (
    PageEntry("review", "Review", "promview.ui.pages.review.page:ReviewPage"),
    PageEntry("grid", "Grid", "promview.ui.pages.grid.page:GridPage"),
    PageEntry("spot_checks", "Spot checks", "promview.ui.pages.spot_checks.page:SpotChecksPage"),
    PageEntry("summary", "Summary", "promview.ui.pages.summary.page:SummaryPage"),
    PageEntry("map", "Map", "promview.ui.pages.map.page:MapPage"),
)
