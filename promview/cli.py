"""The `promview` command: its options, and its errors in plain words.

Nothing heavy is imported until a command runs, so the window and `--help` open quickly.
"""

import argparse
import io
import logging
import math
import multiprocessing
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from promview import __version__
from promview.errors import PromviewError
from promview.exchange.export import options as export_options
from promview.survey.protection import COORDINATES

_EPILOG = """\
With no command, promview opens its window: on PATH, a folder of photos or a survey file, if given.
Exit status: 0 done; 1 some photos failed, or an export is not intact; 2 nothing was done."""


def main(argv: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot take every name
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="promview: %(message)s")
    parser, commands = _parser()
    try:
        if not words:
            return _window(None)
        if len(words) == 1 and words[0] not in commands and not words[0].startswith("-"):
            return _window(Path(words[0]))
        options = parser.parse_args(words)
        if options.command == "demo":
            return _window(None, practice=True)
        from promview.files import check_links

        for value in vars(options).values():
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, Path):
                    check_links(each)
        module = "import_labels" if options.command == "import" else options.command
        status: int = import_module(f"promview.commands.{module}").run(options)
    except PromviewError as error:
        print(f"promview: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("promview: stopped.", file=sys.stderr)
        return 130
    return status


def _window(path: Path | None, practice: bool = False) -> int:
    if path and not path.exists():
        raise PromviewError(f"{path} is not a folder, a file or a command. See promview --help.")
    from promview.ui.shell.app import run

    return run(path, practice)


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="promview",
        usage="promview [PATH]\n       promview COMMAND ...",
        description="Count things by class in field photos, review them, export audited counts.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"promview {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="", prog="promview")

    def command(name: str, does: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}.")

    command("demo", "open the window on a practice survey")
    _count(command("count", "count a folder of photos without a window"))
    _export(command("export", "write a survey's audited export"))
    _verify(command("verify", "check that an export is intact"))
    _evaluate(command("evaluate", "score a model against the labels in a folder"))
    _train(command("train", "make a model from a labelled folder or a reviewed survey"))
    _import(command("import", "put another tool's labels into a survey, as decisions"))
    _details(command("details", "set photos' sites, plots, visits and areas from a spreadsheet"))
    _dots(command("dots", "write a survey's dots for another tool"))
    command("models", "list the models, their classes and their accuracy").add_argument(
        "model", nargs="?", metavar="NAME|PATH", help="show this model's whole card"
    )
    return parser, list(commands.choices)


def _count(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    parser.add_argument(
        "--survey", type=Path, metavar="FILE", help="keep the results in this survey, for review"
    )
    parser.add_argument(
        "--no-learning",
        action="store_true",
        help="keep the frozen model's dots, whatever the survey's decisions teach",
    )
    parser.add_argument(
        "--find-frames",
        action="store_true",
        help="count inside the quadrat that is found in each photo, and leave out any without one",
    )
    parser.add_argument(
        "--frame-size", metavar="SIZE", help='the frame\'s inner size, such as "50 x 50 cm"'
    )
    _replace(parser)
    _counter(parser)


def _export(parser: argparse.ArgumentParser) -> None:
    _survey(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    parser.add_argument(
        "--formats",
        nargs="*",
        choices=export_options.FORMATS,
        help="what to write besides the tables (default: report, workbook and geojson)",
    )
    parser.add_argument(
        "--coordinates",
        choices=COORDINATES,
        help="blur or leave out positions, for sensitive species. The survey keeps the choice "
        "until you give another (at first: exact)",
    )
    parser.add_argument(
        "--show",
        nargs="*",
        metavar="TEXT",
        help="typed text that gives no place away, and is not withheld with the positions: site, "
        "plot, visit, file-names, reasons, models, measures, title, or a field of your own",
    )
    parser.add_argument("--title", help="for the report")
    parser.add_argument("--author", metavar="NAME", help="who exports (default: the reviewer)")
    parser.add_argument("--licence", choices=export_options.LICENCES)
    parser.add_argument(
        "--scientific-name",
        nargs=2,
        action="append",
        default=[],
        metavar=("CLASS", "NAME"),
        help="for Darwin Core, where the class has none; repeat for more classes",
    )


def _verify(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--digest", default="", help="from a copy of the report that you trust")
    parser.add_argument(
        "--photos", type=Path, metavar="FOLDER", help="also check the original photos' checksums"
    )


def _evaluate(parser: argparse.ArgumentParser) -> None:
    _labels(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--plots", type=Path, metavar="DIR", help="write plots into this folder")
    parser.add_argument(
        "--answers",
        type=_whole,
        metavar="N",
        help="let a scripted reviewer answer N of the queue's dots first, with learning",
    )
    _counter(parser)


def _train(parser: argparse.ArgumentParser) -> None:
    _labels(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="an interrupted run resumes here"
    )
    parser.add_argument(
        "--minutes",
        type=_positive,
        metavar="N",
        help="go on past the quick fit, and keep the result if it is clearly better",
    )
    parser.add_argument("--name", help="of the new model (default: that of DIR)")
    parser.add_argument("--base", metavar="NAME|PATH", help="a model to adapt or add classes to")
    _view(parser)


def _import(parser: argparse.ArgumentParser) -> None:
    _survey(parser)
    parser.add_argument("labels", type=Path, nargs="+", metavar="LABELS", help="files or a folder")
    parser.add_argument(
        "--partial", action="store_true", help="the labels are not everything in their photos"
    )
    parser.add_argument(
        "--rest-empty", action="store_true", help="photos without any label hold nothing"
    )
    parser.add_argument(
        "--all-classes", action="store_true", help="classes that the labels never name are absent"
    )
    parser.add_argument(
        "--pixels",
        choices=("upright", "stored"),
        help="how the labeller saw rotated photos, where the labels fit either way",
    )
    review = parser.add_mutually_exclusive_group()
    review.add_argument(
        "--replace", action="store_true", help="where the labels differ from a review, they win"
    )
    review.add_argument(
        "--keep-review", action="store_true", help="where they differ, the review stays"
    )
    parser.add_argument(
        "--class",
        nargs=2,
        action="append",
        default=[],
        dest="classes",
        metavar=("LABEL", "CLASS"),
        help="put the labels called LABEL into this class; may be repeated",
    )


def _details(parser: argparse.ArgumentParser) -> None:
    _survey(parser)
    parser.add_argument(
        "table", type=Path, metavar="TABLE", help="CSV or .xlsx, a row for each photo, plot or site"
    )


def _dots(parser: argparse.ArgumentParser) -> None:
    _survey(parser)
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help=".csv, .pnt for DotDotGoose, or .json for COCO",
    )
    _replace(parser)


def _replace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--replace", action="store_true", help="even if the file is not promview's, or was edited"
    )


def _survey(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("survey", type=Path, metavar="SURVEY", help="a survey file, or its folder")


def _labels(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--leave-out",
        action="append",
        default=[],
        metavar="CLASS",
        help="a labelled class that is not counted; may be repeated",
    )


def _counter(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--model", metavar="NAME|PATH", help="see `promview models` (default: the one that fits)"
    )
    source.add_argument("--densities", metavar="DIR", help="another counter's maps")
    parser.add_argument(
        "--examples",
        type=Path,
        metavar="FILE",
        help="boxes or dots on a few objects of each class, to count those: alone, or beside the "
        "classes of --model",
    )
    _view(parser)


def _view(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--frame", type=_frame, metavar="X,Y,WIDTH,HEIGHT", help="count only here (upright pixels)"
    )
    parser.add_argument(
        "--object-size", type=_positive, metavar="PX", help="a typical object's width"
    )


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of 0 or more")
    return int(text)


def _positive(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return number


def _frame(text: str) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, text.split(",")))
    except ValueError:
        numbers = ()
    if len(numbers) != 4 or not all(map(math.isfinite, numbers)) or min(numbers[2:]) <= 0:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not four numbers with a width and height above 0, like 70,70,360,360"
        )
    return numbers
