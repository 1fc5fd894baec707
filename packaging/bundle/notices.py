"""The third-party notices of the offline app, gathered from what went into it."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from promview.files import RESOURCES
from promview.models.cards.model_file import SUFFIX, read_card

_LICENCE_FILE = re.compile(r"(?i)(licen[cs]e|copying|notice)(?!.*\.(py|pyc|pyi|json)$)")
_PHOTOGRAPHERS = RESOURCES.parent / "recipes" / "meadow" / "photographers.txt"
_PREFACE = """\
promview is shipped with the software and data below, each under its own terms. The libraries
under the LGPL (Qt, libvips, libheif, libde265, FFmpeg, GEOS and others) are separate files in
this folder, which you may replace with your own builds; their source is at the addresses given.
Qt and PySide6 are used under version 3 of the LGPL, whose text is at the end. Their source is at
https://download.qt.io/official_releases/."""


def write_notices(path: Path, contents: Path) -> None:
    """`contents` is PyInstaller's table of the files that it collected."""
    collected = ast.literal_eval(contents.read_text(encoding="utf-8"))[0]
    sources = {Path(source) for _, source, _ in collected if source}
    packages = _packages({Path(name) for name, _, _ in collected})
    fonts = "The DejaVu fonts", _text(RESOURCES / "fonts" / "LICENSE")
    backbone = "The backbone, from DINOv2", _text(RESOURCES / "backbone" / "LICENSE")
    credits = "photographers.txt", _text(_PHOTOGRAPHERS)
    own = [*_models(), credits, backbone, fonts]
    sections = [*own, _python(), *packages, *_system_libraries(sources), *_licence_texts()]
    parts = (f"{'=' * 80}\n{title}\n{'=' * 80}\n{text}" for title, text in sections)
    path.write_text("\n\n".join([_PREFACE, *parts]), encoding="utf-8")


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _models() -> Iterator[tuple[str, str]]:
    for file in sorted(RESOURCES.rglob(f"*{SUFFIX}")):
        card = read_card(file)
        yield f"Model: {card.name}", "\n".join(card.credits)


def _licence_texts() -> Iterator[tuple[str, str]]:
    """Qt's wheels bring no text of the LGPL, nor of the GPL that it adds to."""
    for file in sorted((RESOURCES / "licences").iterdir()):
        yield f"The text of {file.stem}, which notices above refer to", _text(file)


def _python() -> tuple[str, str]:
    homes = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    files = [file for home in homes for file in home.glob("LICENSE*.txt")]
    return "Python", _text(files[0]) if files else "https://docs.python.org/3/license.html"


def _packages(shipped: set[Path]) -> Iterator[tuple[str, str]]:
    """Those with any file in the app, where a module lies compiled under its own name."""
    stems = {path.with_suffix("") for path in shipped}
    for package in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        files = [Path(str(file.locate())) for file in package.files or []]
        own = {Path(file).with_suffix("") for file in package.files or []}
        if package.name == "promview" or stems.isdisjoint(own):
            continue
        about = package.metadata
        terms = about.get("License-Expression") or about.get("License") or ""
        addresses = [*about.get_all("Home-page", []), *about.get_all("Project-URL", [])]
        texts = (_text(file) for file in files if _LICENCE_FILE.match(file.name))
        yield f"{package.name} {package.version}", "\n".join([terms, *addresses, *texts])


def _system_libraries(sources: set[Path]) -> Iterator[tuple[str, str]]:
    """On Debian and Ubuntu: the packages that libraries were copied from."""
    if not shutil.which("dpkg-query"):
        return
    libraries = [source for source in sources if str(source).startswith(("/lib", "/usr/lib"))]
    patterns = [f"*/{library.resolve().name}" for library in libraries]
    found = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True)
    for name in sorted({line.split(":")[0] for line in found.stdout.splitlines()}):
        if (terms := Path("/usr/share/doc", name, "copyright")).exists():
            yield name, _text(terms)
