"""Set up whatever this computer lacks, then run promview or one of its development jobs.

    python3 packaging/run.py [promview's own arguments]
    python3 packaging/run.py test [pytest's arguments]
    python3 packaging/run.py bundle [--no-archive]

Needs only Python 3.11 or later. Everything but Qt's system libraries goes into .venv, at the
versions in locked.txt.
"""

import ctypes.util
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"
PROJECT, LOCK = ROOT / "pyproject.toml", ROOT / "packaging" / "locked.txt"

TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"

# What Qt's wheels expect of Linux: each library, and the Debian or Ubuntu package that has it.
QT_LIBRARIES = {
    "EGL": "libegl1",
    "GL": "libgl1",
    "X11-xcb": "libx11-xcb1",
    "dbus-1": "libdbus-1-3",
    "fontconfig": "libfontconfig1",
    "glib-2.0": "libglib2.0-0",
    "xcb-cursor": "libxcb-cursor0",
    "xcb-icccm": "libxcb-icccm4",
    "xcb-image": "libxcb-image0",
    "xcb-keysyms": "libxcb-keysyms1",
    "xcb-randr": "libxcb-randr0",
    "xcb-render-util": "libxcb-render-util0",
    "xcb-shape": "libxcb-shape0",
    "xcb-xfixes": "libxcb-xfixes0",
    "xkbcommon-x11": "libxkbcommon-x11-0",
}


def call(*command: object, cwd: Path | None = ROOT) -> None:
    if status := subprocess.call([str(word) for word in command], cwd=cwd):
        sys.exit(status)


def install_qt_libraries() -> None:
    missing = [deb for name, deb in QT_LIBRARIES.items() if not ctypes.util.find_library(name)]
    if not missing:
        return
    if os.geteuid() == 0 and shutil.which("apt-get"):
        call("apt-get", "update", "-qq")
        call("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing)
    else:
        sys.exit(
            "The window needs some system libraries. On Debian or Ubuntu, run this and try again:\n"
            f"  sudo apt-get install {' '.join(missing)}"
        )


def install_cpu_torch() -> None:
    """On Linux, torch's usual build brings several gigabytes of CUDA that a laptop cannot use."""
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--no-deps"]
    own_index = ["--index-url", TORCH_CPU_INDEX, "--retries", "0", "--timeout", "15"]
    torch = next(word for word in LOCK.read_text("utf-8").split() if word.startswith("torch=="))
    for source in ([], own_index):
        tried = subprocess.run([*pip, *source, f"{torch}+cpu"], capture_output=True)
        if tried.returncode == 0:
            return
    print("No CPU build of torch could be had, so the usual, larger one is installed.")


def set_up(extras: str) -> None:
    """Quick when nothing has changed since the last time."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("promview needs Python 3.11 or later.")
    import tomllib  # which an older one lacks

    if sys.platform == "linux":
        install_qt_libraries()
    wanted = hashlib.sha256(PROJECT.read_bytes() + LOCK.read_bytes() + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed-{extras}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Setting up promview in .venv. This takes a few minutes, once.", flush=True)
    if not shutil.which("pip", path=PROGRAMS):
        call(sys.executable, "-m", "venv", VENV)
    # An isolated build would take its tools at their newest, whatever the lock says.
    pip = PYTHON, "-m", "pip", "install", "--quiet", "--constraint", LOCK, "--no-build-isolation"
    call(*pip, *tomllib.loads(PROJECT.read_text("utf-8"))["dependency-groups"]["build"])
    # With an NVIDIA driver, the usual build is the one that can use the GPU.
    if sys.platform == "linux" and (extras == "bundle" or not shutil.which("nvidia-smi")):
        install_cpu_torch()
    call(*pip, "--only-binary=opencv-python-headless", "--editable", f".[{extras}]")
    stamp.write_text(wanted)


def test(arguments: list[str]) -> None:
    set_up("test")
    if not arguments:
        call(PROGRAMS / "ruff", "check", ".")
        call(PROGRAMS / "ruff", "format", "--check", ".")
        call(PROGRAMS / "mypy")
        call(PROGRAMS / "lint-imports")
    call(PYTHON, "-m", "pytest", *(arguments or ["--numprocesses", "2"]))


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["test"]:
        test(arguments[1:])
    elif arguments[:1] == ["bundle"]:
        set_up("bundle")
        call(PYTHON, ROOT / "packaging" / "bundle" / "build.py", *arguments[1:])
    else:
        set_up("all")
        call(PYTHON, "-m", "promview", *arguments, cwd=None)


if __name__ == "__main__":
    main(sys.argv[1:])
