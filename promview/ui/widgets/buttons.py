"""Buttons that the keyboard can reach."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import (
    QAbstractButton,
    QPushButton,
)

from promview.ui.widgets.labels import escape_mnemonics

KEYPAD = Qt.KeyboardModifier.KeypadModifier


class _EnterClicks(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and isinstance(watched, QAbstractButton)):
            return False
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or event.modifiers() & ~KEYPAD:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            watched.click()
        return True


def make_keyboard_operable(made: QAbstractButton) -> None:
    """Tab reaches the button, and Enter then presses it, whatever else Enter does on the page.

    A click leaves the keyboard with the photo.
    """
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.installEventFilter(_EnterClicks(made))


def button(
    text: str,
    clicked: Callable[[], object] | None = None,
    role: Literal["plain", "primary", "quiet", "link"] = "plain",
) -> QPushButton:
    made = QPushButton(escape_mnemonics(text))
    made.setProperty("role", role)
    made.setAutoDefault(False)
    make_keyboard_operable(made)
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def swatch(colour: str) -> QIcon:
    """A disc in a class's colour, for buttons, lists and tables."""
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colour).darker(160))
        painter.setBrush(QColor(colour))
        painter.drawEllipse(7, 7, 34, 34)
    return QIcon(picture)
