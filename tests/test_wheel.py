"""The wheel, installed away from the checkout, with every use of the network on record."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# Python runs this at the start of every process, children too.
WATCH_SOCKETS = """
import sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        with open({record!r}, "a") as file:
            print(event, file=file)

sys.addaudithook(watch)
"""

# The window opens a folder, counts it and takes a decision. psutil also sees Qt's own sockets.
USE_THE_WINDOW = """
from pathlib import Path
import psutil
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from promview.survey.review import queue
from promview.ui.shell.app import open_window

window = open_window(QApplication([]), Path("field/photos"))
window.activateWindow()
while not (window.workspace and queue.progress(window.workspace.controller.survey).settled):
    QTest.qWait(100)
    if window.workspace:
        QTest.keyClick(window.windowHandle(), Qt.Key.Key_Return)
    assert not psutil.Process().net_connections("inet")
window.close()
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    out = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", out]
    subprocess.run(build, cwd=ROOT, check=True)
    return next(out.glob("*.whl"))


def test_the_wheel_holds_three_small_models(wheel):
    with zipfile.ZipFile(wheel) as contents:
        files = [each for each in contents.infolist() if each.filename.endswith(".safetensors")]
    sizes = {Path(each.filename).stem: each.file_size for each in files}
    assert {"meadow", "seals", "drone-thermal"} <= sizes.keys()
    assert sizes.pop("backbone") + sizes.pop("finder") <= 45e6
    assert max(sizes.values()) <= 10e6
    assert sum(sizes.values()) <= 30e6


def test_the_wheel_carries_its_licence_and_those_of_others(wheel):
    with zipfile.ZipFile(wheel) as contents:
        texts = {n: contents.read(n) for n in contents.namelist() if "-info/licenses/" in n}
        meadow = contents.read("promview/resources/models/meadow.safetensors")
    texts = {name.partition("/licenses/")[2]: text for name, text in texts.items()}
    assert b"the promview authors" in texts["LICENSE"]
    assert b"Apache License" in texts["resources/backbone/LICENSE"]
    assert b"GNU LESSER GENERAL PUBLIC LICENSE" in texts["resources/licences/LGPL-3.0.txt"]
    assert b"photographers.txt" in meadow  # in its card
    assert len(texts["recipes/meadow/photographers.txt"].splitlines()) > 100


def test_the_installed_wheel_does_the_main_job_without_the_network(wheel, tmp_path):
    site, record = tmp_path / "site", tmp_path / "connections"
    install = ["install", "--quiet", "--no-deps", "--no-index", "--target", site, wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    (site / "sitecustomize.py").write_text(WATCH_SOCKETS.format(record=str(record)))

    def python(*words):
        environment = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, *words]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, timeout=600)

    assert str(site).encode() in python("-c", "import promview.files as f; print(f.RESOURCES)")
    python(ROOT / "packaging" / "check_install.py", "field", sys.executable, "-m", "promview")
    python("-c", USE_THE_WINDOW)
    assert not record.exists()
    python("-c", "import socket; socket.getaddrinfo('127.0.0.1', 0)")
    assert record.exists(), "the watch itself must work"
