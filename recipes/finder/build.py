"""Build the finder, which turns likeness to a few examples into votes for objects.

It trains on composed subjects and the bundled models' data, and then on the other subjects too.
An interrupted run goes on from its checkpoint.

It takes about an hour on one core, 16 GB of memory and 10 GB of disk, and needs the Noto Color
Emoji font. It never trains on `cars`.
"""

import argparse
import copy
import sys
from collections.abc import Collection
from functools import cache
from pathlib import Path

sys.path += [str(Path(__file__).parents[1] / folder) for folder in (".", "meadow")]

import numpy as np
import torch
from finder.episodes import Survey
from finder.surveys import GENERAL, SUBJECTS, write_survey
from recipe import WORK
from safetensors.torch import load_file, save_file
from tqdm import tqdm, trange

from promview import files
from promview.models.backbone.transformer import Transformer
from promview.models.cards import model_file
from promview.models.cards.card import Card
from promview.models.hardware import has_fast_bfloat16
from promview.models.learning.finder import FILE, Finder
from promview.models.learning.loss import counting_loss

# Each source's share of the episodes.
FIRST_MIX = {"composed": 60, "meadow": 14, "thermal": 17, "seals": 9}
SUBJECT_MIX = {
    "apples": 9,
    "pears": 12,
    "cherries": 12,
    "cows": 12,
    "aquarium": 22,
    "harbor-seals": 9,
    "trees": 12,
}
SUBJECTS_SHARE = 0.45
BATCH = 12
TOKENS_HIDDEN = 0.3  # the share of views in which the finder gets only likeness and pixels
CARD = Card(
    name="the finder",
    classes=("object",),
    checksum="",
    summary="Finds objects of any kind that are like the examples. Not a counter by itself.",
    credits=(
        "Finder trained on drawings from Noto Color Emoji (Google, SIL Open Font License); on the "
        "photos credited by the meadow, seals and drone-thermal models; on AppleBBCH81 (LatHort), "
        "Pear640 (Kodors et al.), CherryBBCH81 (Apeināns et al.) and Roboflow's Aquarium, all "
        "CC BY 4.0; and on aerial-cows (Roboflow Universe), harbor seals from "
        "github.com/pancakereport/seal-computer-vision and DeepForest's trees (Weinstein et al.; "
        "imagery NEON), all MIT.",
    ),
    recipe="python recipes/finder/build.py DATA",
)


def build(data: Path, out: Path, left_out: Collection[str] = (), work: Path = WORK / "finder"):
    """`left_out` names subjects that it never sees, so that they can score it."""
    (work / "surveys").mkdir(parents=True, exist_ok=True)
    wanted = [(source, n) for source, count in (GENERAL | SUBJECTS).items() for n in range(count)]
    backbone = Transformer()
    for source, number in tqdm(wanted, "Surveys"):
        if not (path := work / "surveys" / f"{source}.{number}.pt").exists():
            write_survey(data, source, number, path, backbone)

    torch.manual_seed(0)
    general = trained(Finder(), FIRST_MIX, 11_000, 2.5e-3, work / "general.safetensors")
    subjects = {name: share for name, share in SUBJECT_MIX.items() if name not in left_out}
    mix = _shares(FIRST_MIX, 1 - SUBJECTS_SHARE) | _shares(subjects, SUBJECTS_SHARE)
    steps = 300 * len(subjects)
    finder = trained(general, mix, steps, 1e-3, work / f"{'+'.join(subjects)}.safetensors")
    model_file.write(out, CARD, finder.fold().weights())


def trained(finder: Finder, mix: dict[str, float], steps: int, rate: float, kept: Path) -> Finder:
    """The running average of the weights, which `kept` holds as training goes."""
    first = 0
    if kept.exists():
        state = load_file(kept)
        first = int(state.pop("step"))
        finder.load_state_dict(state)
    finder = finder.to(memory_format=torch.channels_last)
    average = copy.deepcopy(finder)
    live, averaged = (
        [values for values in each.state_dict().values() if values.is_floating_point()]
        for each in (finder, average)
    )
    kernels = [each for each in finder.parameters() if each.ndim > 1]
    others = [each for each in finder.parameters() if each.ndim == 1]
    optimiser = torch.optim.AdamW(
        [{"params": kernels, "weight_decay": 0.05}, {"params": others, "weight_decay": 0}],
        betas=(0.9, 0.98),
        fused=True,
    )
    rng, chances = np.random.default_rng(first), list(_shares(mix, 1).values())
    for step in trange(first, steps, desc=kept.stem):
        views = []
        while len(views) < BATCH:
            source = rng.choice(list(mix), p=chances)
            name = f"{source}.{rng.integers((GENERAL | SUBJECTS)[source])}.pt"
            views += _survey(kept.parent / "surveys" / name).episode(rng, 2) or []
        *columns, objects = zip(*views, strict=True)
        *inputs, known = map(torch.stack, columns)
        for group in optimiser.param_groups:
            group["lr"] = rate * min(1, (step - first + 1) / 60, 0.03 + 1.6 * (1 - step / steps))
        with torch.autocast("cpu", torch.bfloat16, has_fast_bfloat16(torch.device("cpu"))):
            output = finder(*inputs, torch.rand(len(views)) > TOKENS_HIDDEN)
        optimiser.zero_grad()
        counting_loss(output, known, objects).backward()
        torch.nn.utils.clip_grad_norm_(finder.parameters(), 5.0, foreach=True)
        optimiser.step()
        torch._foreach_lerp_(averaged, live, max(10 / (step - first + 10), 0.004))
        if (step + 1) % 100 == 0:
            state = {name: values.contiguous() for name, values in average.state_dict().items()}
            with files.replacing(kept) as scratch:
                save_file(state | {"step": torch.tensor(step + 1)}, scratch)
    return average


_survey = cache(Survey)


def _shares(mix: dict[str, float], whole: float) -> dict[str, float]:
    return {name: share * whole / sum(mix.values()) for name, share in mix.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("--out", type=Path, default=FILE, help="the file to write")
    parser.add_argument("--leave-out", nargs="+", default=[], metavar="SUBJECT")
    args = parser.parse_args()
    build(args.data, args.out, args.leave_out)
    print(f"Wrote {args.out}.")


if __name__ == "__main__":
    main()
