"""The theme, and the building blocks of pages and dialogs."""

from promview.ui.widgets.buttons import button, swatch
from promview.ui.widgets.labels import (
    ElidedLabel,
    TextRole,
    escape_mnemonics,
    label,
    plain_tooltip,
    restyle,
)
from promview.ui.widgets.layouts import (
    FocusGroup,
    Part,
    card,
    clear,
    column,
    panel,
    row,
    rule,
    scrolled,
)
from promview.ui.widgets.messages import Banner, Banners, ask_first, show_message

__all__ = [
    "Banner",
    "Banners",
    "ElidedLabel",
    "FocusGroup",
    "Part",
    "TextRole",
    "ask_first",
    "button",
    "card",
    "clear",
    "column",
    "escape_mnemonics",
    "label",
    "panel",
    "plain_tooltip",
    "restyle",
    "row",
    "rule",
    "scrolled",
    "show_message",
    "swatch",
]
