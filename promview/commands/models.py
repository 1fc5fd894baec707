"""`promview models`"""

import textwrap
from argparse import Namespace

from promview.models import catalogue
from promview.models.card import Card
from promview.models.counter import Choice


def run(options: Namespace) -> int:
    cards = (
        [catalogue.read_card(Choice(options.model))] if options.model else catalogue.list_models()
    )
    print("\n\n".join(_describe(card, whole=bool(options.model)) for card in cards))
    return 0


def _describe(card: Card, whole: bool) -> str:
    latin = card.scientific_names if whole else {}
    classes = (f"{name} ({latin[name]})" if name in latin else name for name in card.classes)
    rows = [("Classes", ", ".join(classes)), ("Knows", card.summary), ("Accuracy", _accuracy(card))]
    rows += [("Caution", caution) for caution in card.cautions]
    if whole:
        rows += [("Trained on", card.trained_on), *(("Credit", credit) for credit in card.credits)]
        rows += [
            ("Network", card.architecture),
            ("Recipe", card.recipe),
            ("SHA-256", card.checksum),
        ]
    lines = (
        textwrap.fill(text, 100, initial_indent=f"  {name:<12}", subsequent_indent=" " * 14)
        for name, text in rows
        if text
    )
    return "\n".join([card.name + " (default)" * (card.name == catalogue.DEFAULT), *lines])


def _accuracy(card: Card) -> str:
    measured = card.accuracy
    if measured.get("mae_count") is None:
        return "Not measured."
    text = f"Mean absolute error {measured['mae_count']:.3f} for a class in a photo"
    if measured.get("relative_error") is not None:
        text += f"; the errors add up to {measured['relative_error']:.1%} of the true total"
    return (
        f"{text}. Measured on {measured['measured_on']}."
        if "measured_on" in measured
        else f"{text}."
    )
