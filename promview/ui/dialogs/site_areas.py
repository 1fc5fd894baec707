"""The dialog for the area of each whole site."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from promview.documents import folded
from promview.photos.finding import natural_order
from promview.survey.details.fields import SITE, SITE_AREA, all_details
from promview.survey.estimates.sites import set_site_areas
from promview.survey.survey import Survey
from promview.ui.dialogs.dialog import Dialog, main_button
from promview.ui.widgets import button, label, scrolled


class SiteAreasDialog(Dialog):
    def __init__(self, parent: QWidget, survey: Survey) -> None:
        super().__init__(
            parent,
            "Site areas",
            "The count per m² on a site’s plots, times its area, gives a total for the whole site. "
            "That holds if the plots were placed at random. Type m², or a unit: 1.5 ha.",
        )
        self._survey, form = survey, QFormLayout()
        names: dict[str, str] = {}
        areas: dict[str, set[str]] = {}
        for values in all_details(survey).values():
            site = names.setdefault(folded(values.get(SITE, "")), values.get(SITE, ""))
            areas.setdefault(site, set()).update(filter(None, [values.get(SITE_AREA)]))
        self.lines: dict[str, QLineEdit] = {}
        for site in sorted(areas, key=natural_order):
            name = site or ("Photos with no site" if len(areas) > 1 else "The site")
            line = self.lines[site] = QLineEdit(
                " or ".join(sorted(areas[site])), placeholderText="m²"
            )
            line.setAccessibleName(name)
            line.setFixedWidth(140)
            named = label(name, wrap=True)
            named.setFixedWidth(340)
            form.addRow(named, line)
        buttons = [None, button("Cancel", self.reject), main_button("Save", self._save)]
        self.fill([scrolled(form)], buttons, (560, min(220 + 40 * len(areas), 560)))
        next(iter(self.lines.values()), self).setFocus()

    def _save(self) -> None:
        with self.attempt():
            set_site_areas(self._survey, {site: line.text() for site, line in self.lines.items()})
            self.accept()
