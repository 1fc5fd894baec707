"""What the recipes for the bundled models share: their options, and the run of training."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from imagenet import imagenet_network
from safetensors.numpy import load_file, save_file
from tqdm import tqdm

from promview.models.hardware import best_device
from promview.models.network import Network
from promview.models.training.fit import Aside, Fitting, Regimen
from promview.models.training.scenes import Source


def options(description: str | None, out: Path) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of the public data set")
    parser.add_argument("--out", type=Path, default=out, help="the model file to write")
    parser.add_argument("--minutes", type=float, default=7, help="default: 7, which suits a GPU")
    parser.add_argument(
        "--weights",
        type=Path,
        help="keep the trained weights here; if the file exists, only calibrate and score again",
    )
    return parser


def trained(
    args: argparse.Namespace,
    classes: int,
    regimen: Regimen,
    source: Callable[[], Source],
    aside: Callable[[], Aside | None] = lambda: None,
) -> Network:
    """The network in `--weights`, which may be a finished model; or else one trained now."""
    if args.weights and args.weights.exists():
        return Network.of(load_file(args.weights), classes)
    if best_device().type == "cpu":
        regimen = replace(regimen, batch=8, workers=0)
    fitting = Fitting(imagenet_network(classes), regimen, aside())
    with tqdm(total=100, bar_format="{l_bar}{bar}| {remaining}") as bar:
        for done in fitting.run(source(), args.minutes * 60):
            bar.update(int(done * 100) - bar.n)
    if args.weights:
        save_file(fitting.average.weights(), args.weights)
    return fitting.average
