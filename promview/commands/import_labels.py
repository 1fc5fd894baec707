"""`promview import`"""

from argparse import Namespace
from contextlib import suppress

from promview.commands import terminal
from promview.errors import PromviewError
from promview.exchange.labels.importing import Choices, check, check_placed, import_into, prepare
from promview.heap import collecting_seldom
from promview.survey.details.placing import place_survey
from promview.survey.files.opening import open_survey, survey_file
from promview.survey.files.relinking import as_it_stands, rescan


@collecting_seldom()
def run(options: Namespace) -> int:
    replace = True if options.replace else False if options.keep_review else None
    choices = Choices(
        not options.partial, options.rest_empty, replace, dict(options.classes), options.all_classes
    )
    turn = options.pixels and options.pixels == "stored"
    # Opening a survey makes or upgrades its file, so whatever can be refused comes before that.
    if options.survey.is_dir() and not survey_file(options.survey).exists():
        ready = prepare(options.labels, options.survey, turn=turn)
        check_placed(ready)
        check(None, ready, choices)
    else:
        with as_it_stands(options.survey) as copy:
            ready = prepare(options.labels, copy, turn=turn)
            check_placed(ready)
            check(copy, ready, choices)
    with open_survey(options.survey) as survey:
        with suppress(PromviewError):  # as for the copy, which the labels were checked against
            rescan(survey)
        head = survey.log.head
        for note in import_into(survey, ready, choices):
            terminal.warn(note)
        with terminal.photo_bar("Placing") as progress:
            place_survey(survey, progress)
        if survey.log.head == head:
            print("There was nothing to import.")
        else:
            print(f"Imported into {survey.path}. Undo in the window takes it back.")
    return 0
