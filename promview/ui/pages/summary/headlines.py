"""The few figures that the summary leads with."""

from collections.abc import Sequence

from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from promview.survey.estimates.answers import Answer
from promview.survey.estimates.telling import Legend, headline_title, headlines, told
from promview.ui.widgets import ElidedLabel, column, label, panel, plain_tooltip, row

MOST = 5
_ACROSS, _DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom


class Headlines(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._parts = [
            (ElidedLabel(), label(role="figure"), label(role="muted")) for _ in range(MOST)
        ]
        self._cards, self._figures = [], []
        for name, value, under in self._parts:
            self._figures.append(row(value, under, None))
            inside = column(name, self._figures[-1], gap=0)
            inside.setContentsMargins(12, 7, 8, 5)
            self._cards.append(card := panel("card", inside))
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.caption = label(role="small", wrap=True)
        self.setLayout(column(row(*self._cards, gap=10), self.caption, gap=4))

    def show_answers(
        self, answers: Sequence[Answer], per_plot: Sequence[Answer], about: str
    ) -> None:
        """Of the whole survey, one for each measure. `about` says what they are."""
        chosen = headlines(answers, MOST, per_plot)
        legend = Legend(chosen)
        for place, (card, labels) in enumerate(zip(self._cards, self._parts, strict=True)):
            card.setVisible(place < len(chosen))
            for answer in chosen[place : place + 1]:
                texts = headline_title(answer), told(answer).value, legend.under(answer)
                for each, text in zip(labels, texts, strict=True):
                    each.setText(text)
                card.setToolTip(plain_tooltip(answer.measure.meaning or answer.measure.name))
        # A number is never shortened: where one is long, the intervals go underneath.
        widest = max(
            (v.sizeHint().width() + u.sizeHint().width() for _, v, u in self._parts[: len(chosen)]),
            default=0,
        )
        stacked = widest > self.width() / max(len(chosen), 1) - 45
        for figures in self._figures:
            figures.setDirection(_DOWN if stacked else _ACROSS)
            figures.setSpacing(0 if stacked else 8)
        self.caption.setText(f"{about} {legend.text}" if chosen else "")
