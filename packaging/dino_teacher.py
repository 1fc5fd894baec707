"""A loss that draws the network's features towards those of DINOv2 (Apache 2.0)."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import Dinov2Model

REPOSITORY = "facebook/dinov2-small"
CREDIT = f"Features distilled from {REPOSITORY} (Apache 2.0), by Meta AI."
_WEIGHT = 8.0


class DinoTeacher(nn.Module):
    def __init__(self, repository: str = REPOSITORY) -> None:
        super().__init__()
        self.dino = Dinov2Model.from_pretrained(repository).eval().requires_grad_(False)
        # Linear, so that what DINOv2 tells apart a one-layer head can tell apart too.
        self.coarse, self.fine = nn.Conv2d(128, 384, 1), nn.Conv2d(64, 384, 2, 2)

    def forward(self, views: Tensor, levels: list[Tensor]) -> Tensor:
        cells = levels[0].shape[-1]
        with torch.no_grad():
            seen = functional.interpolate((views - 115) / 58, size=cells * 14, mode="bilinear")
            patches = self.dino(seen).last_hidden_state[:, 1:].float()
            patches = patches - patches.mean(dim=(0, 1))
            wanted = patches.transpose(1, 2).unflatten(2, (cells, cells))
        guesses = self.coarse(levels[0]), self.fine(levels[1])
        coarse, fine = (1 - functional.cosine_similarity(g.float(), wanted).mean() for g in guesses)
        return _WEIGHT * (coarse + 0.3 * fine)
