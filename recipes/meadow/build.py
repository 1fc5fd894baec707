"""Build the `meadow` model from flower photos and their model-labelled dots.

It learns from real photos, recoloured copies of them, and composed quadrats. The naming rule's
numbers were set on the calibration photos and the unscored half of the unknown plants.
"""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1]))

import imagenet
import numpy as np
from compose import DRAWN_SEEDS, Composer
from held_out import write_folder
from known_heads import fit_namer
from network.crops import Variety
from network.fit import Regimen
from network.freezing import freeze
from network.sources import Stream
from recipe import options, trained
from sources import CLASSES, IGNORE, KNOWN, OTHER, read_boxes

from promview.exchange.labels.reading import read_labels
from promview.geometry import Area
from promview.models.cards import familiarity, model_file
from promview.models.cards.card import Card
from promview.models.cards.catalogue import BUNDLED
from promview.models.cards.scale import Scale
from promview.models.counters.namer import Rule
from promview.models.counters.network_counter import NetworkCounter
from promview.models.counters.tiling import NetworkVoter
from promview.models.learning.scenes import Scene, scene_of
from promview.photos.labels import LabelledPhoto
from promview.practice.drawing.quadrat import draw_quadrat

# Enlarging a small photo finds more grit than heads.
SCALE = Scale(object_size=32, area=768 * 1024, most_zoom=1, levels=3, closer=2)
REGIMEN = Regimen(12, 192, 2e-3, 0.3, frozen_depthwise=True, variety=Variety(1.25, 0.7, 0, 0.7))
RULE = Rule(sureness=2, likeness=2.5, least=0, clear=5)  # see benchmarks/flowers.py --tuning
LEAST_FOLIAGE = 0.08  # of a photo, for it to show what a survey looks like
CARD = Card(
    name="meadow",
    classes=CLASSES,
    checksum="",
    summary="Flowers of any colour and form, in quadrats and close-ups. It names daisies, yellow "
    "composites such as dandelions, their seed clocks, and white clover, and calls the rest "
    "“other flower”. A head, umbel or spike of small packed flowers counts as one, as does a "
    "flower on its own stalk. Buds, grasses and sedges do not count.",
    cautions=(
        "A loose umbel or spike can get several dots, and a known kind that is tiny or blurred "
        "is often called “other flower”.",
        "No real quadrat with known counts has tested it, so its intervals come only from your "
        "survey's own checks.",
    ),
    scientific_names={
        "daisy": "Asteroideae",
        "yellow composite": "Asteraceae",
        "seed clock": "Cichorieae",
        "white clover": "Trifolium repens",
        OTHER: "Magnoliophyta",
    },
    unit="flower heads",
    scale=asdict(SCALE),
    calibration={"threshold": 0.6},  # unlabelled flowers would push a fitted one higher
    trained_on="1,262 photos of at most 576 pixels with 3,304 model-labelled heads, recoloured "
    "copies of them, and quadrats composed from their cut-outs, 1,200 made-up species, stones, "
    "lichen and dry grass. One scene in 70 was drawn like the practice survey, from other seeds. "
    "A daisy is any white-rayed head with a yellow disc, such as Bellis perennis or Leucanthemum "
    "vulgare; yellow composites and seed clocks are mostly Taraxacum.",
    credits=(
        "Flower photos by many Flickr photographers (CC BY 2.0), each named in photographers.txt "
        "among promview's licences.",
        "Clover swards from github.com/deton/detect4clover (CC BY 4.0).",
        "Ground from DeepWeeds, Olsen et al., github.com/AlexOlsen/DeepWeeds (CC BY 4.0).",
        imagenet.CREDIT,
    ),
    recipe="python recipes/meadow/build.py DATA/meadow",
    accuracy={
        "measured_on": "its four named classes in 133 small, model-labelled photos from "
        "photographers and days that training never saw; none is a full-size quadrat"
    },
)


def endless_scenes(source: Path, draws_per_scene: float = 6) -> Stream:
    composer = Composer(source)

    def supply(random: np.random.Generator) -> list[Scene]:
        scene = composer.scene(random)
        pixels, boxes, names = scene.pixels, scene.boxes, scene.names.tolist()
        corners, sizes = boxes[:, :2], boxes[:, 2:] - boxes[:, :2]
        unclear = [
            Area.rectangle(*corners[i], *sizes[i]) for i, name in enumerate(names) if name == IGNORE
        ]
        photo = LabelledPhoto(
            Path(), "", corners + sizes / 2, tuple(names), sizes, None, tuple(unclear)
        )
        return [scene_of(photo, pixels, CLASSES, 1, np.zeros(2))]

    return Stream(supply, draws_per_scene, 800)


def survey_views(source: Path) -> Iterator[np.ndarray]:
    """Training photos with foliage. Among sunsets and monochromes, a beach would pass."""
    for image in list(read_boxes("train"))[::2]:
        pixels = familiarity.view(source / image, SCALE)
        red, green, blue = pixels[::8, ::8].astype(int).transpose(2, 0, 1)
        if np.mean((green > red + 4) & (green > blue + 12)) > LEAST_FOLIAGE:
            yield pixels
    for seed in DRAWN_SEEDS[:8]:
        yield draw_quadrat(seed, (1024, 768)).pixels


def without_other_flowers(photo: LabelledPhoto, counter: NetworkCounter) -> LabelledPhoto:
    """Other flowers in a held-out flower photo have no labels, so ignore the dots for them.

    Counted as false, they would make the model too shy. On swards and ground they are false.
    """
    if photo.path.parent.name in ("clover-sward", "ground"):
        return photo
    blobs, ignored = counter.find(photo.path).blobs, list(photo.ignored)
    for xy, size, mass in zip(blobs.xy, blobs.size, blobs.mass, strict=True):
        if mass[-1] > mass[:-1].sum() and (np.hypot(*(photo.xy - xy).T) > size / 2).all():
            ignored.append(Area.rectangle(*(xy - size / 4), size / 2, size / 2))
    return replace(photo, ignored=tuple(ignored))


def of_named_classes(accuracy: dict[str, Any]) -> dict[str, Any]:
    """The held-out photos' other flowers have no labels, so their dots cannot be scored."""
    classes = {name: accuracy["classes"][name] for name in KNOWN}
    errors = sum(own["mae_count"] for own in classes.values())
    return {
        **{name: accuracy[name] for name in ("measured_on", "photos", "objects")},
        "mae_count": errors / len(KNOWN),
        "mae_guessing_the_mean": accuracy["mae_guessing_the_mean"] * len(CLASSES) / len(KNOWN),
        "relative_error": errors * accuracy["photos"] / accuracy["objects"],
        "classes": classes,
    }


def main() -> None:
    args = options(__doc__, BUNDLED / "meadow.safetensors", minutes=150).parse_args()
    network = trained(args, len(CLASSES), REGIMEN, lambda: endless_scenes(args.data))
    card = replace(CARD, familiarity=familiarity.fit(survey_views(args.data)))
    namer = fit_namer(args.data, RULE)
    with tempfile.TemporaryDirectory() as scratch:
        calibration, test = (
            read_labels(write_folder(args.data, part, Path(scratch, part)))
            for part in ("calibration", "test")
        )
        counter = NetworkCounter(card, NetworkVoter(network), namer=namer)
        calibration = [without_other_flowers(photo, counter) for photo in calibration]
        card = freeze(network, card, args.out, calibration, test, intervals=False, namer=namer)
    card = replace(card, accuracy=of_named_classes(card.accuracy))
    model_file.write(args.out, card, model_file.read(args.out)[1])
    print(f"Wrote {args.out}. benchmarks/flowers.py scores it.")


if __name__ == "__main__":
    main()
