import json

import numpy as np
import pytest

from promview.errors import PromviewError
from promview.exchange.labels.reading import read_labels

STORED = 20.5, 10.5


def voc(size, *boxes, filename="elsewhere.JPG"):
    objects = "".join(
        f"<object><name>{name}</name><bndbox><xmin>{left}</xmin><ymin>{top}</ymin>"
        f"<xmax>{right}</xmax><ymax>{bottom}</ymax></bndbox></object>"
        for name, left, top, right, bottom in boxes
    )
    return (
        f"<annotation><filename>{filename}</filename><size><width>{size[0]}</width>"
        f"<height>{size[1]}</height></size>{objects}</annotation>"
    )


def files_for(kind, x, y, size):
    """One seal at the marked pixel, as each tool writes it."""
    width, height = size
    coco = {
        "images": [{"id": 7, "file_name": "a.jpg", "width": width, "height": height}],
        "categories": [{"id": 3, "name": "seal"}],
        "annotations": [{"image_id": 7, "category_id": 3, "bbox": [x - 2, y - 3, 4, 6]}],
    }
    labelme = {
        "imagePath": "..\\photos\\a.jpg",
        "imageWidth": width,
        "imageHeight": height,
        "shapes": [{"label": "seal", "shape_type": "point", "points": [[x, y]]}],
    }
    pnt = {"classes": ["seal"], "points": {"a.jpg": {"seal": [{"x": 20.5, "y": 10.5}]}}}
    return {
        "points": {"labels.csv": f"Photo;Species;X;Y\nA.JPG;seal;{x};{y}"},
        "boxes": {"b.csv": f"image,class,x1,y1,x2,y2\na.jpg,seal,{x - 2},{y - 3},{x + 2},{y + 3}"},
        "pnt": {"count.pnt": json.dumps(pnt)},
        "pnt table": {"points.csv": "survey id,image,class,x,y\n,a.jpg,seal,20.5,10.5"},
        "voc": {"a.xml": voc(size, ("seal", x - 2, y - 3, x + 2, y + 3))},
        "coco": {"annotations/all.json": json.dumps(coco)},
        "labelme": {"a.json": json.dumps(labelme)},
        "yolo": {"a.txt": f"1 {x / width} {y / height} 0.1 0.1\n", "classes.txt": "rock\nseal\n"},
        "imagej": {
            "CellCounter_a.xml": "<CellCounter_Marker_File><Image_Properties><Image_Filename>a.jpg"
            "</Image_Filename></Image_Properties><Marker_Data><Marker_Type><Type>1</Type>"
            "<Name>seal</Name><Marker><MarkerX>20.5</MarkerX><MarkerY>10.5</MarkerY></Marker>"
            "</Marker_Type></Marker_Data></CellCounter_Marker_File>"
        },
    }[kind]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    "kind", ["points", "boxes", "pnt", "pnt table", "voc", "coco", "labelme", "yolo", "imagej"]
)
def test_every_format_lands_on_the_object_in_every_orientation(tmp_path, marked_photo, kind):
    for orientation in range(1, 9):
        upright, size = marked_photo(tmp_path / "a.jpg", orientation)
        write(tmp_path, files_for(kind, *upright, size))
        (photo,) = read_labels(tmp_path)
        assert (photo.name, photo.classes) == ("a.jpg", ("seal",))
        np.testing.assert_allclose(photo.xy, [upright], atol=1e-9)


def test_a_table_has_empty_photos_unclear_areas_and_one_spelling(tmp_path, marked_photo):
    for name in ("a.jpg", "b.jpg"):
        marked_photo(tmp_path / name)
    rows = "a.jpg,cow,0,0,4,6\na.jpg,Cow.,2,2,4,4\na,cow,4,4,4,4\na.jpg,ignore,10,20,30,50"
    write(tmp_path, {"labels.csv": f"image,class,x1,y1,x2,y2\n{rows}", "other.json": "{"})
    first, second = read_labels(tmp_path)
    assert first.classes == ("cow",) * 3
    np.testing.assert_array_equal(first.sizes, [[4, 6], [2, 2], [np.nan, np.nan]])
    assert [area.box for area in first.ignored] == [(10, 20, 30, 50)]
    assert second.xy.shape == second.sizes.shape == (0, 2)


def test_a_folder_in_the_shape_of_the_hicks_download(tmp_path, marked_photo, caplog):
    def around(x, y):
        return "Bellis perennis", x - 2.25, y - 3.25, x + 2.25, y + 3.25

    plain, _ = marked_photo(tmp_path / "plain.JPG")
    upright, size = marked_photo(tmp_path / "tagged.JPG", 6)
    stored, _ = marked_photo(tmp_path / "labelled as stored.JPG", 8)
    for name in ("size swapped.JPG", "turned without a tag.JPG", "no labels.JPG"):
        marked_photo(tmp_path / name)
    files = {
        "plain.xml": voc((80, 60), around(*plain), ("other spp.", 1, 1, 5, 5)),
        "tagged.xml": voc(size, around(*upright)),
        "labelled as stored.xml": voc((80, 60), around(*STORED)),
        "size swapped.xml": voc((60, 80), around(70, 10)),
        "turned without a tag.xml": voc((60, 80), around(10, 70)),
    }
    write(tmp_path, files)
    photos = read_labels(tmp_path, leave_out=["Other spp"])
    assert {photo.name: photo.xy.tolist() for photo in photos} == {
        "plain.JPG": [plain],
        "tagged.JPG": [upright],
        "labelled as stored.JPG": [stored],
        "size swapped.JPG": [[70, 10]],
    }
    assert photos[0].sizes.tolist() == [[6.5, 4.5]]
    assert "turned or cropped copy of the photo: turned without a tag.JPG" in caplog.text
    assert "no labels for the photo: no labels.JPG" in caplog.text


def test_yolo_splits_keep_equal_names_apart(tmp_path, marked_photo):
    for name in ("train/a.jpg", "val/a.jpg", "val/bare.jpg"):
        marked_photo(tmp_path / "images" / name)
    files = {
        "data.yaml": "names:\n  0: no\n  1: seal\n",
        "labels/train/a.txt": "0 0.5 0.5 0.25 0.5",
        "labels/val/a.txt": "1 0 0 0.5 0 0.5 0.5",
    }
    write(tmp_path, files)
    found = [(photo.classes, photo.xy.tolist()) for photo in read_labels(tmp_path)]
    assert found == [(("no",), [[40, 30]]), (("seal",), [[20, 15]]), ((), [])]


def test_labels_follow_a_resized_photo_and_join_grouped_parts(tmp_path, marked_photo):
    marked_photo(tmp_path / "a.jpg")
    shapes = [
        {"label": "seal", "group_id": 1, "points": [[0, 0], [20, 20]]},
        {"label": "seal", "group_id": 1, "points": [[30, 30], [40, 60]]},
        {"label": "pup", "shape_type": "circle", "points": [[100, 100], [106, 108]]},
    ]
    write(
        tmp_path, {"a.json": json.dumps({"shapes": shapes, "imageWidth": 160, "imageHeight": 120})}
    )
    (photo,) = read_labels(tmp_path / "a.json")
    assert photo.xy.tolist() == [[10, 15], [50, 50]]
    assert photo.sizes.tolist() == [[20, 30], [10, 10]]


POINTS = "image,class,x,y\n"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "There are no labels"),
        ({"labels.csv": POINTS + "c.jpg,cow,2,2"}, "None of the labelled photos"),
        ({"labels.csv": POINTS + "a.jpg,cow,2,2\nbb.jpg,cow,2,2"}, "names bb.jpg.*no row for b"),
        ({"labels.csv": POINTS + "x/a.jpg,cow,2,2\ny/a.jpg,cow,2,2"}, "labels both x/a.jpg and y"),
        ({"labels.csv": POINTS + "a.jpg,cow,2,"}, "line 2: a coordinate is missing"),
        ({"labels.csv": POINTS + "a.jpg,,2,2"}, "line 2: the class is missing"),
        ({"labels.csv": POINTS + "a.jpg,cow,0.2,0.5"}, "must be in pixels"),
        ({"labels.csv": POINTS + "a.jpg,cow,200,5"}, "outside their photos"),
        ({"labels.csv": "image,class,x,y,w,h\na.jpg,cow,2,2,2,2"}, "corner or its centre"),
        ({"a.pnt": '{"points": {"a.jpg": {"cow": [{"x": NaN, "y": 1}]}}}'}, "a number belongs"),
        ({"a.pnt": '{"points": {"a.jpg": {"cow": [{"x": 1}]}}}'}, "“y” is missing"),
        ({"a.pnt": '{"points": []}'}, "not a valid DotDotGoose file"),
        ({"a.pnt": '{"points": {"a.jpg": {}}}', "b.pnt": '{"points": {"a": {}}}'}, "Both"),
        ({"a.json": "[" * 200_000}, "nested too deeply"),
        ({"a.xml": "<annotation>"}, "not valid XML"),
        ({"a.xml": '<!DOCTYPE a [<!ENTITY b "c">]><annotation>&b;</annotation>'}, "entities"),
        ({"a.txt": "0 .5 .5 .1 .1"}, "no class names"),
        ({"a.txt": "4 .5 .5 .1 .1", "classes.txt": "cow"}, "on line 1, class 4 is not in"),
        ({"a.txt": "0 .5 .5 .1 .1", "a.yaml": "[" * 2000}, "a.yaml is not a valid"),
    ],
)
def test_bad_labels_name_the_cause(tmp_path, marked_photo, files, cause):
    for name in ("a.jpg", "b.jpg"):
        marked_photo(tmp_path / name)
    write(tmp_path, files)
    with pytest.raises(PromviewError, match=cause):
        read_labels(tmp_path)


def test_the_public_labels_are_all_read(shared_data):
    folder = shared_data / "thermal" / "test"
    rows = (folder / "labels.csv").read_text().splitlines()[1:]
    photos = read_labels(folder)
    assert len(photos) == 195
    assert sum(len(photo.xy) + len(photo.ignored) for photo in photos) == len(rows)
