# PyInstaller's recipe for the offline app, on Linux, Windows and macOS. Run it through build.py.
import re
import sys
from pathlib import Path

from contents import UNWANTED_FILES, UNWANTED_MODULES
from PyInstaller.depend.bindepend import resolve_library_path
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

ROOT = Path(SPECPATH).parents[1]
ICON = str(Path(workpath).parent / "promview.png")

RASTERIO_TOOLS = re.compile(r"rasterio\.(rio|_?fill|_example|plot|merge|mask|stack)\b")
# Qt links to these even where it draws without them, and a minimal Linux lacks them.
LINUX_LOADERS = ["libEGL.so.1", "libGL.so.1", "libGLX.so.0", "libGLdispatch.so.0", "libxcb.so.1"]

analysis = Analysis(
    [str(ROOT / "promview" / "__main__.py")],
    pathex=[str(ROOT)],
    datas=[
        (str(ROOT / "resources"), "promview/resources"),
        *collect_data_files("rasterio", includes=["gdal_data/*", "proj_data/*"]),
        *collect_data_files("chardet"),
    ],
    # Commands, pages and plot writers are imported by name.
    hiddenimports=[
        *collect_submodules("promview"),
        # These import by name, or from compiled modules, which PyInstaller cannot see.
        *collect_submodules("attr"),
        *collect_submodules("chardet"),
        *collect_submodules("rasterio", lambda name: not RASTERIO_TOOLS.match(name)),
        *("_libvips", "_cffi_backend", "matplotlib.backends.backend_agg"),
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
    excludes=UNWANTED_MODULES,
    # As loose files, the modules take a third of the room in the download.
    noarchive=True,
)


def wanted(files):
    return [file for file in files if not UNWANTED_FILES.search("/" + Path(file[0]).as_posix())]


binaries, datas = wanted(analysis.binaries), wanted(analysis.datas)
if sys.platform == "linux":
    binaries += [(name, resolve_library_path(name), "BINARY") for name in LINUX_LOADERS]
archive = PYZ(analysis.pure)


def program(name, console):
    icon = None if sys.platform == "linux" else ICON
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


# Windows gives a program either a console or none, so it gets one of each.
programs = [program("promview", console=sys.platform == "linux")]
if sys.platform == "win32":
    programs.append(program("promview-cli", console=True))
folder = COLLECT(*programs, binaries, datas, name="promview")
if sys.platform == "darwin":
    BUNDLE(folder, name="promview.app", icon=ICON, info_plist={"NSHighResolutionCapable": True})
