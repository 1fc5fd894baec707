"""Where an interrupted training run stopped. Plain tensors, so reading one runs no code."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from promview import files
from promview.models.training.fit import Fitting
from promview.photos.labels import LabelledPhoto

NAME = "unfinished.checkpoint"


class Checkpoint:
    """It resumes only the same lesson on the same labels; anything else starts afresh."""

    def __init__(self, folder: Path, photos: Sequence[LabelledPhoto], lesson: object) -> None:
        self._path = folder / NAME
        digest = hashlib.sha256(repr(lesson).encode())
        for photo in photos:
            digest.update(repr((photo.name, photo.classes, photo.complete, photo.ignored)).encode())
            digest.update(photo.xy.tobytes())
        self._key = digest.hexdigest()

    def restore(self, fitting: Fitting) -> None:
        with suppress(FileNotFoundError, SafetensorError), safe_open(self._path, "pt") as file:
            if (file.metadata() or {}).get("lesson") == self._key:
                # Cloned, because Windows cannot replace a file that is still mapped.
                fitting.restore({name: file.get_tensor(name).clone() for name in file.keys()})  # noqa: SIM118

    def keep(self, fitting: Fitting) -> None:
        with files.replacing(self._path) as scratch:
            scratch.write_bytes(save(fitting.state(), {"lesson": self._key}))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
