import os

import pytest

from promview.errors import PromviewError
from promview.photos.finding import find_photos, find_unsupported


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_photos_come_in_the_order_people_count_in_without_litter(tmp_path):
    photos = ["Åsen/花.HEIC", "img_2.jpeg", "IMG_10.JPG", "plot 2/a.Tif", "Plot 10/a.Tif"]
    make(tmp_path, *photos, "._IMG_10.JPG", "Thumbs.db", ".DS_Store", "notes.txt")
    make(tmp_path, ".Trashes/a.jpg", "__MACOSX/a.jpg", "$RECYCLE.BIN/a.jpg", "@eaDir/a.jpg")
    (tmp_path / "folder.jpg").mkdir()
    assert find_photos(tmp_path) == photos


def test_an_exports_pictures_are_not_photos_but_another_data_packages_are(tmp_path):
    make(tmp_path, "export/annotated/a.jpg", "traps/a.jpg")
    (tmp_path / "export/datapackage.json").write_text('{"promview": {}}')
    (tmp_path / "traps/datapackage.json").write_text('{"name": "camtrap"}')
    assert find_photos(tmp_path) == ["traps/a.jpg"]


@pytest.mark.skipif(os.name == "nt", reason="links need special rights on Windows")
def test_linked_folders_are_listed_once(tmp_path):
    make(tmp_path, "card/real/a.jpg", "elsewhere/b.jpg", "unrelated.jpg")
    card = tmp_path / "card"
    (card / "again").symlink_to(card / "real")
    (card / "real/loop").symlink_to(tmp_path)
    (card / "more").symlink_to(tmp_path / "elsewhere")
    assert find_photos(card) == ["more/b.jpg", "real/a.jpg"]


def test_raw_files_are_pointed_out_unless_they_have_a_jpeg(tmp_path):
    make(tmp_path, "a.CR2", "a.JPG", "b.NEF")
    assert find_unsupported(tmp_path) == ["b.NEF"]


def test_a_whole_drive_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("promview.photos.finding.MAX_FILES", 2)
    make(tmp_path, "a.jpg", "b.jpg", "c.jpg")
    with pytest.raises(PromviewError, match="more than 2 files"):
        find_photos(tmp_path)
