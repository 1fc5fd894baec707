"""`promview details`"""

from argparse import Namespace
from contextlib import suppress

from promview.errors import PromviewError
from promview.exchange.tables.details_table import Sheet, import_details
from promview.survey.files.opening import open_survey, snapshot, survey_file, temporary_survey
from promview.survey.files.relinking import rescan
from promview.survey.survey import Survey


def run(options: Namespace) -> int:
    def apply(survey: Survey) -> tuple[Sheet, bool]:
        with suppress(PromviewError):  # details need no photo's file
            rescan(survey)
        head = survey.log.head
        return import_details(survey, options.table), survey.log.head != head

    # Opening a survey makes or upgrades its file, so whatever can be refused is tried on a copy.
    is_new = options.survey.is_dir() and not survey_file(options.survey).exists()
    with (temporary_survey if is_new else snapshot)(options.survey) as copy:
        apply(copy)
    with open_survey(options.survey) as survey:
        sheet, changed = apply(survey)
        print(sheet.text())
        print(
            f"Saved in {survey.path}. Undo in the window takes it back."
            if changed
            else "The survey had these details already."
        )
    return 0
