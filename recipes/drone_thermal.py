"""Build the `drone-thermal` model from the HIT-UAV subset."""

from dataclasses import asdict, replace

import imagenet
import numpy as np
from network.crops import Variety
from network.fit import Regimen
from network.freezing import freeze, with_familiarity
from network.sources import Shelf, scenes_in
from recipe import options, trained

from promview.exchange.labels.reading import read_labels
from promview.geometry import Area
from promview.models.cards.card import Card
from promview.models.cards.catalogue import BUNDLED
from promview.models.cards.scale import Scale
from promview.photos.labels import LabelledPhoto

ZOOM = 1.5  # a person is only about 16 pixels across
SCALE = Scale(object_size=26, zoom=ZOOM, mirrored=True)
REGIMEN = Regimen(
    batch=16,
    rate=2e-3,
    trunk_rate=0.4,
    frozen_depthwise=True,
    variety=Variety(zoom=1.45, turned=0.35, pasted=0.25, colour=1.2, rescale=ZOOM),
)
CLASSES = ("person", "bicycle", "car")
CARD = Card(
    name="drone-thermal",
    classes=CLASSES,
    checksum="",
    summary="People, bicycles and cars in white-hot thermal images from a drone.",
    cautions=(
        "It works the scale out from the photos. If it cannot, set the object size on a person.",
        "Its test photos show places that it also trained on, so expect worse at a new site.",
        "Its intervals come only from your survey's own checks.",
        "Parked bicycles stand too close together to be counted well.",
    ),
    scientific_names={"person": "Homo sapiens"},
    unit="individuals",
    scale=asdict(SCALE),
    trained_on="622 thermal images of 640×512 pixels.",
    credits=(
        "Images and labels from HIT-UAV, github.com/suojiashun/HIT-UAV-Infrared-Thermal-Dataset "
        "(CC BY 4.0), labelled by its authors.",
        imagenet.CREDIT,
    ),
    recipe="python recipes/drone_thermal.py DATA/thermal",
    accuracy={"measured_on": "195 test images from runs of video that training never saw"},
)


def without_other_vehicles(photo: LabelledPhoto) -> LabelledPhoto:
    """Vans and lorries are too few to learn, and too like cars to teach as empty ground."""
    boxes = np.hstack([photo.xy - photo.sizes / 2, photo.sizes])
    others = boxes[np.isin(photo.classes, "other vehicle")]
    return replace(photo, ignored=(*photo.ignored, *(Area.rectangle(*box) for box in others)))


def main() -> None:
    args = options(__doc__, BUNDLED / "drone-thermal.safetensors", minutes=110).parse_args()
    train, calibration, test = (
        read_labels(args.data / part) for part in ("train", "calibration", "test")
    )
    stored, clear = replace(SCALE, zoom=1), map(without_other_vehicles, train)
    network = trained(
        args,
        len(CLASSES),
        REGIMEN,
        lambda: Shelf([scene for photo in clear for scene in scenes_in(photo, CLASSES, stored)]),
    )
    # Its calibration photos show the places that it trained on, so they say nothing of a new one.
    card = with_familiarity(CARD, train)
    card = freeze(network, card, args.out, calibration, test, intervals=False)
    print(f"Wrote {args.out}. Error on the test images: {card.accuracy['relative_error']:.1%}")


if __name__ == "__main__":
    main()
