"""What the recipes for the bundled models share: their options, and the run of training.

An interrupted run goes on from its checkpoint. Training is timed, not counted in steps, so no two
builds are the same. `drone-thermal` ends with a run of `--start` and `--blend`, and `meadow` is a
mean of checkpoints along its last run.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from imagenet import imagenet_network
from network.fit import Fitting, Regimen
from network.sources import Source
from safetensors.numpy import load_file, save_file
from tqdm import tqdm

from promview.models.counters.network import Network
from promview.models.learning.checkpoint import Checkpoint

WORK = Path(__file__).parents[1] / "build" / "training"


def options(description: str | None, out: Path, minutes: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of the public data set")
    parser.add_argument("--out", type=Path, default=out, help="the model file to write")
    parser.add_argument("--minutes", type=float, default=minutes, help="default: %(default)s")
    parser.add_argument("--start", type=Path, help="train these weights further, at half the rate")
    parser.add_argument(
        "--blend", action="store_true", help="keep the mean of the weights before and after"
    )
    parser.add_argument(
        "--weights",
        type=Path,
        default=WORK / out.name,
        help="keep the trained weights here; if the file exists, only calibrate and score again",
    )
    return parser


def trained(
    args: argparse.Namespace, classes: int, regimen: Regimen, source: Callable[[], Source]
) -> Network:
    """The network in `--weights`, which may be a finished model; or else one trained now.

    An interrupted run goes on from its last checkpoint.
    """
    if args.weights.exists():
        return Network.of(load_file(args.weights), classes)
    if args.blend and not args.start:
        raise SystemExit("--blend needs --start.")
    if args.start:
        regimen = replace(regimen, rate=regimen.rate / 2)
    start = Network.of(load_file(args.start), classes) if args.start else imagenet_network(classes)
    fitting = Fitting(start, regimen)
    folder = args.weights.with_suffix("")
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = Checkpoint(folder, (), regimen)
    if state := checkpoint.read():
        fitting.restore(state)
    with tqdm(total=100, bar_format="{l_bar}{bar}| {remaining}") as bar:
        for done in fitting.run(source(), args.minutes * 60):
            if int(done * 100) > bar.n:
                checkpoint.keep(fitting.state())
                bar.update(int(done * 100) - bar.n)
    weights = fitting.average.weights()
    if args.blend:
        before = load_file(args.start)
        weights = {name: (values + before[name]) / 2 for name, values in weights.items()}
    save_file(weights, args.weights)
    checkpoint.discard()
    print(f"Trained on {fitting.steps * regimen.batch:,} views.")
    return Network.of(weights, classes)
