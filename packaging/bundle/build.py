"""Build the offline app for this system into dist/. Run it as `python3 packaging/run.py bundle`."""

import argparse
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import PyInstaller.__main__
import torch
from gpl import refuse_gpl
from notices import write_notices
from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from promview import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build" / sys.platform
MOST_LINUX_BYTES = 300e6


def draw_icon(path: Path) -> None:
    image = QImage(512, 512, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources" / "icons" / "promview.svg")).render(painter)
    image.save(str(path))


def strip_symbols(app: Path) -> None:
    """Only where they are large: strip breaks most libraries that a wheel's maker has patched."""
    patterns = (
        "libtorch_*.so",
        "libpython3*",
        "lib-dynload/*.so",
        "kiwisolver/*.so",
        "rasterio/*.so",
    )
    for pattern in patterns:
        subprocess.run(["strip", "--strip-unneeded", *app.rglob(pattern)], check=True)


def compress(app: Path) -> Path:
    dist = app.parent
    name = f"promview-{__version__}-{platform.system()}-{platform.machine()}".lower()
    if sys.platform == "win32":
        return Path(shutil.make_archive(str(dist / name), "zip", dist, app.name))
    archive = dist / f"{name}.tar.xz"
    # The filter for x86 machine code saves a tenth.
    packer = (
        ["-I", "xz -T0 --x86 --lzma2=preset=6,dict=64MiB"] if sys.platform == "linux" else ["-J"]
    )
    subprocess.run(["tar", *packer, "-cf", archive, "-C", dist, app.name], check=True)
    return archive


def build(dist: Path) -> Path:
    if torch.version.cuda:
        sys.exit("The app needs torch's CPU build, but .venv has one for CUDA.")
    subprocess.run([sys.executable, HERE / "contents.py"], check=True)
    BUILD.mkdir(parents=True, exist_ok=True)
    draw_icon(icon := BUILD / "promview.png")
    folders = ["--workpath", str(BUILD), "--distpath", str(dist)]
    spec = str(HERE / "promview.spec")
    PyInstaller.__main__.run([spec, "--noconfirm", "--log-level", "WARN", *folders])
    app = dist / ("promview.app" if sys.platform == "darwin" else "promview")
    refuse_gpl(app)
    inside = app / "Contents" / "Resources" if sys.platform == "darwin" else app
    write_notices(inside / "THIRD-PARTY-NOTICES.txt", BUILD / "promview" / "COLLECT-00.toc")
    shutil.copy(ROOT / "LICENSE", inside / "LICENSE.txt")
    shutil.copytree(ROOT / "docs", inside / "manual")
    if sys.platform == "linux":
        strip_symbols(app)
        for file in icon, HERE / "promview.desktop", HERE / "add-to-menu":
            shutil.copy(file, app)
    if sys.platform == "win32":
        Image.open(icon).save(dist / "promview.ico")  # for the installer
    if sys.platform == "darwin":
        subprocess.run(["codesign", "--force", "--deep", "--sign", "-", app], check=True)
    return app


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, default=ROOT / "dist")
    parser.add_argument("--no-archive", action="store_true", help="leave the app as a folder")
    options = parser.parse_args()
    app = build(options.into.resolve())
    if options.no_archive:
        return
    archive = compress(app)
    print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB")
    if sys.platform == "linux" and archive.stat().st_size > MOST_LINUX_BYTES:
        sys.exit(f"The Linux app must be at most {MOST_LINUX_BYTES / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
