"""On Windows: install from the installer in FOLDER, do the main job, and uninstall.

    python packaging/bundle/check_installer.py FOLDER

This removes any promview that the user had installed.
"""

import os
import subprocess
import sys
import tempfile
import winreg
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
from check_install import check_commands, check_window

APP = Path(os.environ["LOCALAPPDATA"], "Programs", "promview")
SHORTCUT = Path(os.environ["APPDATA"], r"Microsoft\Windows\Start Menu\Programs\promview.lnk")
OPENS = r"Software\Classes\promview.survey\shell\open\command"


def check(installer: Path, folder: Path) -> None:
    stale, own = APP / "_internal" / "earlier version.dll", APP / "my notes.txt"
    stale.parent.mkdir(parents=True, exist_ok=True)
    stale.touch()
    subprocess.run([installer, "/S"], check=True)
    assert SHORTCUT.exists()
    assert not stale.exists()
    assert winreg.QueryValue(winreg.HKEY_CURRENT_USER, OPENS) == f'"{APP / "promview.exe"}" "%1"'
    check_commands(folder, [str(APP / "promview-cli.exe")])
    check_window(folder, [str(APP / "promview.exe")])
    own.touch()
    # With _?= it works in place, so it can be waited for but cannot delete itself.
    subprocess.run(f'"{APP / "uninstall.exe"}" /S _?={APP}', check=True)
    left = sorted(APP.iterdir())
    assert left == [own, APP / "uninstall.exe"], left
    assert not SHORTCUT.exists()
    for file in left:
        file.unlink()
    print("Installed, used and removed.")


if __name__ == "__main__":
    (setup,) = Path(sys.argv[1]).glob("promview-*-setup.exe")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        check(setup, Path(scratch, "Wiesen am Fluß, Łąka"))
