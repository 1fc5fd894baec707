"""The lock, the version, and the guards of the offline app."""

import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from promview import __version__

ROOT = Path(__file__).parents[1]
BUNDLE = ROOT / "packaging" / "bundle"
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def test_the_lock_pins_all_that_the_project_asks_for_and_names_no_address():
    lines = (ROOT / "packaging" / "locked.txt").read_text("utf-8").splitlines()
    pins = {}
    for locked in (Requirement(line) for line in lines if not line.startswith("#")):
        (pin,) = locked.specifier
        assert pin.operator == "==" and "+" not in pin.version and not locked.url
        pins[locked.name] = pin.version
    project = SETTINGS["project"]
    groups = *project["optional-dependencies"].values(), *SETTINGS["dependency-groups"].values()
    for asked in (Requirement(each) for g in (project["dependencies"], *groups) for each in g):
        if asked.name != "promview":
            assert pins[canonicalize_name(asked.name)] in asked.specifier, asked


def test_the_version_is_the_same_everywhere():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())
    assert SETTINGS["project"]["version"] == citation["version"] == __version__


def test_the_app_leaves_out_nothing_that_promview_imports():
    subprocess.run([sys.executable, BUNDLE / "contents.py"], check=True)


def test_gpl_libraries_are_known_by_name_or_by_content(tmp_path):
    refused = {
        "libx264.164.dylib": b"",
        "Qt6Charts.dll": b"",
        "QtLottie": b"",
        "libavutil.so.59": b"libavutil license: GPL version 3 or later",
    }
    allowed = {
        "libavutil.so.61": b"libavutil license: LGPL version 2.1 or later",
        "postprocess.cp311-win_amd64.pyd": b"",
        "notes on x264.txt": b"license: GPL",
    }
    for name, content in (refused | allowed).items():
        (tmp_path / name).write_bytes(content)
    found = runpy.run_path(BUNDLE / "gpl.py")["gpl_only"](tmp_path)
    assert {file.name for file in found} == refused.keys()


@pytest.mark.skipif(sys.platform != "linux", reason="only the Linux app has a desktop entry")
def test_the_menu_entry_starts_the_app_from_any_folder(tmp_path):
    app = tmp_path / "100% $field apps"
    app.mkdir()
    for name in "add-to-menu", "promview.desktop":
        shutil.copy(BUNDLE / name, app)
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    subprocess.run([app / "add-to-menu"], env=environment, check=True)
    entry = (tmp_path / "applications" / "promview.desktop").read_text("utf-8").splitlines()
    assert [line for line in entry if line.startswith(("Exec=", "Icon="))] == [
        rf'Exec="{tmp_path}/100%% \\$field apps/promview" %f',
        f"Icon={app}/promview.png",
    ]
