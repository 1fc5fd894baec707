"""The manifest's "promview" section: what an export says of itself, in every format so far."""

from typing import Any

from msgspec import Struct

FORMAT_VERSION = 2


class Class(Struct):
    id: str
    name: str
    colour: str
    scientific_name: str


class Model(Struct):
    """The part of a model's card that is published."""

    name: str
    checksum: str
    classes: list[str]
    summary: str = ""
    cautions: list[str] = []
    architecture: str = ""
    trained_on: str = ""
    credits: list[str] = []
    accuracy: Any = None
    calibration: Any = None


class Run(Struct):
    id: str
    model: Model
    unit: str
    object_size: float | None
    from_density_maps: bool
    class_ids: tuple[str, ...] = ()  # of the model's classes, from format 2 on
    # The id in the log of the last decision that its dots were learnt from, if any were.
    learnt_to: str | None = None
    learnt_class_ids: tuple[str, ...] = ()  # classes that the frozen model lacks
    scale: str = ""  # in words, where some photos were not plainly at the model's own scale


class About(Struct, kw_only=True):
    format: int
    version: str
    survey_id: str
    title: str
    exported_at: str
    exported_by: str  # empty where nobody gave a name
    licence: str
    coordinates: str
    blurred_within_m: int | None
    frame: tuple[tuple[float, float], ...] | None
    agreement: str
    ground_counted_twice: bool
    overlap_notes: tuple[str, ...] = ()  # from format 2 on: where it may be
    log_entries: int
    log_head: str
    classes: list[Class]
    class_names: dict[str, str]  # of every class that the survey has had, by id
    runs: list[Run]
    # From format 2 on: the SHA-256 of the report before the digest was stamped into it.
    unstamped_report: str | None = None
    spot_check_methods: list[str] = []  # paragraphs on the frame, the design and the estimator
    answer_notes: list[str] = []  # why some answers are missing, and what changes may owe to
