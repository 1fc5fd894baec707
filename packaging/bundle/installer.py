"""Make an installer of the Windows app that was built into FOLDER. It needs NSIS, on any system.

python packaging/bundle/installer.py FOLDER [makensis's options]
"""

import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def make_installer(folder: Path, options: list[str]) -> Path:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    out = folder / f"promview-{version}-windows-setup.exe"
    names = {
        "APP": folder / "promview" / "*",
        "ICON": folder / "promview.ico",
        "OUT": out,
        "VERSION": version,
    }
    defines = [f"-D{name}={value}" for name, value in names.items()]
    script = Path(__file__).with_suffix(".nsi")
    # A later choice of compressor, among the options, replaces this one.
    command = ["makensis", "-V2", "-XSetCompressor /SOLID lzma", *defines, *options, script]
    subprocess.run(command, check=True)
    return out


if __name__ == "__main__":
    made = make_installer(Path(sys.argv[1]).resolve(), sys.argv[2:])
    print(f"{made}: {made.stat().st_size / 1e6:.0f} MB")
