"""`promview export`"""

from argparse import Namespace
from dataclasses import replace

from promview.commands import terminal
from promview.documents import folded
from promview.errors import PromviewError
from promview.exchange.export.export import export_survey
from promview.exchange.export.options import USUAL_FORMATS
from promview.exchange.export.redaction import text_kinds
from promview.exchange.export.saved_options import save_protection, saved_options
from promview.survey.files.protecting import protection_of
from promview.survey.files.relinking import as_it_stands
from promview.survey.protection import Protection
from promview.survey.survey import Survey


def run(options: Namespace) -> int:
    with as_it_stands(options.survey, learnt=False) as survey, terminal.share_bar() as show:
        last, names = saved_options(survey), survey.class_table.names()
        scientific_names = dict(last.scientific_names)
        for typed, scientific_name in options.scientific_name:
            if (class_id := survey.class_table.find(typed)) is None:
                raise PromviewError(f"The survey has no class called {typed}.")
            scientific_names[names[class_id]] = scientific_name
        before, protection = protection_of(survey), _protection(survey, options)
        withheld = [kind for kind in text_kinds(survey) if not protection.shows(kind)]
        chosen = replace(
            last,
            formats=USUAL_FORMATS if options.formats is None else frozenset(options.formats),
            protection=protection,
            title=options.title or "",
            author=options.author or "",
            licence=options.licence or last.licence,
            scientific_names=scientific_names,
        )
        exported = export_survey(survey, options.out, chosen, show)
    if protection != before:
        save_protection(options.survey, protection)
    for note in exported.notes:
        terminal.warn(note)
    print(f"Wrote {exported.folder} (coordinates: {protection.coordinates})")
    if withheld:
        print(f"Withheld, unless named after --show: {', '.join(withheld)}")
    print(f"Digest: {exported.digest}")
    return 0


def _protection(survey: Survey, options: Namespace) -> Protection:
    before, kinds = protection_of(survey), text_kinds(survey)
    known = {folded(kind.removeprefix("field:")): kind for kind in reversed(kinds)}
    known |= {folded(kind): kind for kind in kinds}
    if unknown := [typed for typed in options.show or () if folded(typed) not in known]:
        raise PromviewError(f"--show cannot take “{unknown[0]}”. Choose from: {', '.join(kinds)}.")
    shown = before.shown if options.show is None else {known[folded(t)] for t in options.show}
    coordinates = options.coordinates or before.coordinates
    return Protection() if coordinates == "exact" else Protection(coordinates, tuple(sorted(shown)))
