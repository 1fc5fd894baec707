"""The report's type, colours and tables. All text goes in as it stands, never as markup."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph, Table

from promview.files import font_file

Flowable = Any  # reportlab has no types

MARGIN = 54  # points
WIDTH = A4[0] - 2 * MARGIN
INK, MUTED, ACCENT = HexColor("#1a211d"), HexColor("#5a665f"), HexColor("#176a4a")
RULE, WASH = HexColor("#d5dbd4"), HexColor("#f0f5f1")
SANS, BOLD, MONO = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono"

# DejaVu has no East Asian scripts. These are the fonts that PDF readers supply for them.
_EAST_ASIAN = {"HeiseiKakuGo-W5": "shift_jis", "STSong-Light": "gbk", "HYGothic-Medium": "euc_kr"}
_LONGEST_CELL = 300  # letters; a table's row cannot run over a page

for _name in (SANS, BOLD, MONO):
    pdfmetrics.registerFont(TTFont(_name, str(font_file(_name))))


def _style(size: float, font: str = SANS, colour: Any = INK, **more: Any) -> ParagraphStyle:
    return ParagraphStyle(
        "",
        fontName=font,
        fontSize=size,
        leading=size * 1.45,
        textColor=colour,
        **more,
    )


_STYLES = {
    "kicker": _style(8.5, BOLD, ACCENT),
    "title": _style(21, BOLD),
    "heading": _style(12.5, BOLD, ACCENT, spaceBefore=18, spaceAfter=6, keepWithNext=True),
    "subheading": _style(9.5, BOLD, spaceBefore=10, spaceAfter=4, keepWithNext=True),
    "body": _style(9, spaceAfter=6),
    "point": _style(8.5, spaceAfter=3, leftIndent=11, bulletText="•", bulletFontName=SANS),
    "muted": _style(9, colour=MUTED),
    "caption": _style(7.5, colour=MUTED, spaceBefore=4, spaceAfter=4),
    "figure": _style(17, BOLD),
    "label": _style(8, BOLD),
    "cell": _style(8),
    "small": _style(7, colour=MUTED),
    "small number": _style(6.8, colour=MUTED, alignment=TA_RIGHT),
    "number": _style(8, alignment=TA_RIGHT),
    "head": _style(7.2, BOLD, MUTED),
    "number head": _style(7.2, BOLD, MUTED, alignment=TA_RIGHT),
    "digest": _style(9.5, MONO),
}


def text(words: str, style: str = "body") -> Flowable:
    words = re.sub(r"[\s\x00-\x1f\x7f]+", " ", words)
    look, parts = _STYLES[style], []
    for font, letters in groupby(words, lambda letter: _font_for(letter, look.fontName)):
        run = "".join(letters)
        if font is None:
            parts.append("".join(f"[U+{ord(letter):04X}]" for letter in run))
        else:
            parts.append(f'<font name="{font}">{escape(run)}</font>')
    return Paragraph("".join(parts), look)


@cache
def _font_for(letter: str, usual: str) -> str | None:
    if ord(letter) in pdfmetrics.getFont(usual).face.charToGlyph:
        return usual
    for font, repertoire in _EAST_ASIAN.items():
        if letter.encode(repertoire, "ignore"):
            pdfmetrics.registerFont(UnicodeCIDFont(font))
            return font
    return None


def short(words: str, most: int = _LONGEST_CELL) -> str:
    return words if len(words) <= most else f"{words[: most // 2]}…{words[-most // 2 + 1 :]}"


def table(
    heads: Sequence[str], rows: Sequence[Sequence[Any]], shares: Sequence[float], words: int = 1
) -> Flowable:
    """The first `words` columns are set left, and the rest right. A cell is text or a drawing."""

    def line(cells: Sequence[Any], left: str, right: str) -> list[Flowable]:
        return [
            text(short(cell), left if index < words else right) if isinstance(cell, str) else cell
            for index, cell in enumerate(cells)
        ]

    return Table(
        [line(heads, "head", "number head"), *(line(row, "cell", "number") for row in rows)],
        [WIDTH * share / sum(shares) for share in shares],
        repeatRows=1,
        style=[
            ("FONTNAME", (0, 0), (-1, -1), SANS),
            ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
            ("VALIGN", (0, 0), (-1, 0), "BOTTOM"),
            ("LINEBELOW", (0, 0), (-1, 0), 0.8, ACCENT),
            ("LINEBELOW", (0, 1), (-1, -1), 0.4, RULE),
            *((side, (0, 0), (-1, -1), 4) for side in ("LEFTPADDING", "RIGHTPADDING")),
        ],
    )


def panel(cells: Sequence[Sequence[Flowable]]) -> Flowable:
    """Tinted boxes, side by side."""
    every = (0, 0), (-1, -1)
    return Table(
        [list(cells)],
        [WIDTH / len(cells)] * len(cells),
        style=[
            ("BACKGROUND", *every, WASH),
            ("VALIGN", *every, "BOTTOM"),
            ("INNERGRID", *every, 5, HexColor("#ffffff")),
            *((f"{side}PADDING", *every, 11) for side in ("LEFT", "RIGHT")),
            *((f"{side}PADDING", *every, 8) for side in ("TOP", "BOTTOM")),
        ],
    )
