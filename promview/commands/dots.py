"""`promview dots`"""

from argparse import Namespace

from promview.commands import terminal
from promview.exchange.labels.writing import write_dots, written
from promview.survey.files.relinking import as_it_stands


def run(options: Namespace) -> int:
    with terminal.share_bar() as show, as_it_stands(options.survey, show) as survey:
        files = write_dots(
            survey, options.out, lambda share: show(share, "Writing dots"), options.replace
        )
    print(written(files))
    return 0
