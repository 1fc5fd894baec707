"""Find libraries that are only under the GPL, in a built app or among unpacked wheels.

python packaging/bundle/gpl.py FOLDER
"""

import re
import sys
from pathlib import Path

_LIBRARY = re.compile(r"\.(so|dylib|dll|pyd)\b|^Qt\w+$")  # macOS's frameworks have no ending
_BY_NAME = re.compile(
    r"(?i)readline\.|gdbm|x26[45]|postproc[-.]|rubberband|vidstab|poppler|fftw|rttopo|jbig"
    r"|Qt6?(Charts|DataVis|Graphs|Quick3D|QuickTimeline|QmlCompiler|Lottie|VirtualKeyboard)"
)
# FFmpeg's own word for its licence, and functions of GPL code that can be linked into others.
_BY_CONTENT = (
    *(b"license: GPL", b"x264_encoder_open", b"x265_api_get", b"rtgeom_free"),
    *(b"poppler_document_new", b"fftw_execute", b"liq_histogram_create"),
)


def gpl_only(folder: Path) -> list[Path]:
    libraries = (file for file in folder.rglob("*") if _LIBRARY.search(file.name))
    return sorted(file for file in libraries if file.is_file() and _is_gpl_only(file))


def _is_gpl_only(library: Path) -> bool:
    content = library.read_bytes()
    return bool(_BY_NAME.search(library.name)) or any(sign in content for sign in _BY_CONTENT)


def refuse_gpl(folder: Path) -> None:
    if found := gpl_only(folder):
        sys.exit("\n  ".join(["These GPL-only files must not be shipped:", *map(str, found)]))


if __name__ == "__main__":
    refuse_gpl(Path(sys.argv[1]))
