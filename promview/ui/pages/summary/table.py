"""The totals as rows, in whichever measure is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from promview.survey.estimates.groupings import SURVEY
from promview.survey.estimates.totals import Total
from promview.survey.statuses import TotalBasis
from promview.ui.widgets import swatch
from promview.wording import MEAN_DECIMALS, NONE, counted, interval, number

TOTAL, PLOT_MEAN, PER_AREA = "Total", "Mean per plot", "Per m²"
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


@dataclass(frozen=True)
class MeasuredTotal:
    """One total in one measure."""

    total: Total
    dots: float | None
    estimate: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, total: Total, measure: str) -> "MeasuredTotal":
        if measure == PLOT_MEAN:
            dots = None if total.count is None else total.count / total.plots
            return cls(total, dots, total.plot_mean, total.plot_low, total.plot_high)
        per = total.area_m2 if measure == PER_AREA else 1
        values = total.count, total.estimate, total.low, total.high
        return cls(total, *(value / per if per and value is not None else None for value in values))

    @property
    def group(self) -> str:
        total = self.total
        name = total.group or ("" if total.grouping == SURVEY else f"No {total.grouping}")
        return ", ".join(filter(None, (name, total.visit)))


class TotalsModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.figures: Sequence[MeasuredTotal] = ()
        self._colours: dict[str, str] = {}
        self._measure = TOTAL
        self._headings: list[str] = []

    def show(self, figures: Sequence[MeasuredTotal], measure: str, colours: dict[str, str]) -> None:
        if (figures, measure, colours) == (self.figures, self._measure, self._colours):
            return
        self.beginResetModel()
        self.figures, self._measure, self._colours = figures, measure, colours
        units = "Plots" if measure == PLOT_MEAN else "Photos"
        grouped = ["Group"] if any(figure.group for figure in figures) else []
        self._headings = [*grouped, "Class", units, "Dots", "Estimate", "95% interval", "Checks"]
        self._headings += ["Skipped"] * any(figure.total.skipped for figure in figures)
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.figures)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self._headings):
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _alignment(self._headings[section])
        return self._headings[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        figure, heading = self.figures[index.row()], self._headings[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return self._cells(figure)[heading]
        if role == Qt.ItemDataRole.DecorationRole and heading == "Class":
            return swatch(self._colours[figure.total.class_id])
        return _alignment(heading) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def _cells(self, figure: MeasuredTotal) -> dict[str, str]:
        total, decimals = figure.total, 0 if self._measure == TOTAL else MEAN_DECIMALS
        exact = total.basis == TotalBasis.FULLY_REVIEWED and self._measure != PLOT_MEAN
        ends = interval(figure.low, figure.high, decimals)
        if total.unsought and total.photos:
            ends = f"none: not looked for in {counted(total.unsought, 'photo')}"
        photos = f"{total.photos + total.uncounted:,}"
        return {
            "Group": figure.group or NONE,
            "Class": total.class_name,
            "Photos": f"{total.photos:,} of {photos}" if total.uncounted else photos,
            "Plots": f"{total.plots:,}",
            "Dots": number(figure.dots, decimals),
            "Estimate": number(figure.estimate, decimals),
            "95% interval": total.basis if exact else ends,
            "Checks": f"{total.checks:,}",
            "Skipped": f"{total.skipped:,}",
        }


def _alignment(heading: str) -> Qt.AlignmentFlag:
    side = (
        Qt.AlignmentFlag.AlignLeft if heading in ("Group", "Class") else Qt.AlignmentFlag.AlignRight
    )
    return side | Qt.AlignmentFlag.AlignVCenter
