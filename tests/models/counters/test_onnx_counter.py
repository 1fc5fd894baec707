import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import uniform_filter

from promview.errors import PromviewError
from promview.models.cards.catalogue import open_counter
from promview.models.counters.counter import Choice

onnx = pytest.importorskip("onnx")
helper = onnx.helper


def blurring_model(stride=1, sides=("height", "width")):
    """Red and green, blurred over 9 pixels and summed in cells, as two classes' density."""
    blur = np.zeros((2, 3, 9, 9), np.float32)
    blur[0, 0] = blur[1, 1] = 1 / 81
    weights = {"blur": blur, "cells": np.ones((2, 1, stride, stride), np.float32)}
    graph = helper.make_graph(
        [
            helper.make_node("Conv", ["photo", "blur"], ["blurred"], pads=[4] * 4),
            helper.make_node("Conv", ["blurred", "cells"], ["map"], strides=[stride] * 2, group=2),
        ],
        "counter",
        [helper.make_tensor_value_info("photo", onnx.TensorProto.FLOAT, [1, 3, *sides])],
        [helper.make_tensor_value_info("map", onnx.TensorProto.FLOAT, [1, 2, None, None])],
        [onnx.numpy_helper.from_array(value, name) for name, value in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def counter_for(folder, model, size=None, **card):
    (folder / "other.onnx").write_bytes(model.SerializeToString())
    (folder / "other.json").write_text(json.dumps({"classes": ["red", "green"], **card}))
    return open_counter(Choice(str(folder / "other.onnx"), object_size=size))


@pytest.fixture
def pixels(tmp_path):
    values = np.random.default_rng(0).integers(0, 256, (300, 412, 3), np.uint8)
    Image.fromarray(values).save(tmp_path / "a.png")
    return values


@pytest.mark.parametrize("stride", [1, 4])
@pytest.mark.parametrize("sides", [("height", "width"), (96, 200)])
def test_tiles_join_into_what_one_pass_would_give(tmp_path, pixels, stride, sides):
    counter = counter_for(tmp_path, blurring_model(stride, sides), tile=128, margin=16)
    density = counter.density(tmp_path, "a.png")
    blurred = uniform_filter(pixels[..., :2] / 255, (9, 9, 1), mode="constant").transpose(2, 0, 1)
    expected = blurred.reshape(2, 300 // stride, stride, 412 // stride, stride).sum(axis=(2, 4))
    np.testing.assert_allclose(density.values, expected, rtol=1e-4)
    assert (density.size, counter.card.classes) == ((412, 300), ("red", "green"))


def test_the_card_scales_input_and_output(tmp_path):
    Image.new("RGB", (200, 100), (0, 50, 110)).save(tmp_path / "a.png")
    card = {"input_max": 255, "mean": [10, 20, 0], "std": [50, 10, 1], "channels": "BGR"}
    counter = counter_for(
        tmp_path, blurring_model(), 40, object_size=20, density_factor=100, **card
    )
    density = counter.density(tmp_path, "a.png")
    assert (density.values.shape, density.object_size) == ((2, 50, 100), 40)
    np.testing.assert_allclose(density.values[:, 25, 50], [0.02, 0.03], rtol=1e-4)


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        ({"classes": ["one"]}, r"must give \[1, 1, height"),
        ({"classes": ["a", "A"]}, "twice"),
        ({"meen": [0, 0, 0]}, "unknown key “meen”"),
        ({"std": [0, 1, 1]}, "three positive numbers"),
        ({"tile": 10**9}, "from 128 to 4096"),
    ],
)
def test_a_wrong_card_names_the_cause(tmp_path, card, cause):
    with pytest.raises(PromviewError, match=cause):
        counter_for(tmp_path, blurring_model(), **card)


def test_a_model_cannot_reach_other_files_or_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = blurring_model()
    onnx.save_model(model, "split.onnx", save_as_external_data=True, location="weights.bin")
    with pytest.raises(PromviewError, match="keeps its weights in other files"):
        counter_for(tmp_path, model)
    nested = blurring_model()
    nested.graph.node.append(helper.make_node("If", ["photo"], ["x"], then_branch=model.graph))
    with pytest.raises(PromviewError, match="keeps its weights in other files"):
        counter_for(tmp_path, nested)
    custom = blurring_model()
    custom.graph.node[0].domain = "ai.onnx.contrib"
    with pytest.raises(PromviewError, match="not allowed"):
        counter_for(tmp_path, custom)


def test_a_damaged_model_and_a_missing_card_are_named(tmp_path):
    choice = Choice(str(tmp_path / "other.onnx"))
    (tmp_path / "other.onnx").write_bytes(blurring_model().SerializeToString()[:500])
    with pytest.raises(PromviewError, match=r"needs a card beside it, other\.json"):
        open_counter(choice)
    (tmp_path / "other.json").write_text('{"classes": ["a", "b"]}')
    with pytest.raises(PromviewError, match="not a usable ONNX model"):
        open_counter(choice)


def test_onnxruntime_keeps_no_telemetry_to_send(tmp_path, tmp_path_factory, pixels):
    """Left on, it stores a device's id and a queue of events in the home folder."""
    counter_for(tmp_path, blurring_model(), density_factor=1000)
    home = tmp_path_factory.mktemp("user")
    # Nothing is inherited: it also stays quiet where a variable says that this is a CI job.
    environment = {
        "HOME": str(home),
        "USERNAME": "surveyor",
        "PROMVIEW_HOME": str(tmp_path / "home"),
    }
    count = ["count", ".", "--model", "other.onnx", "--out", "counts.csv"]
    subprocess.run(
        [sys.executable, "-m", "promview", *count], cwd=tmp_path, env=environment, check=True
    )
    assert not list(home.rglob("*"))
