"""The counting network: a MobileNetV4 trunk, a feature pyramid and a head at stride 4.

Nothing in it pools over the whole input, so a tile gives the same answer wherever it is cut.
"""

import copy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from promview.models.cards.model_file import Weights

ARCHITECTURE = "mobilenetv4-small-pyramid-votes-1"
NAMER = "namer."  # starts the names of a model file's weights that are not the network's
STRIDE = 4  # input pixels to an output cell
GRAIN = 32  # the trunk's coarsest stride: an input's sides are multiples of it
GREY = 115  # fills what lies beyond a photo's edge; the network reads it as zero
UNIT_SIZE = 24.0  # input pixels; sizes are predicted as the log of their ratio to this

# Inverted bottlenecks: output channels, expansion, first kernel, middle kernel (0 for none).
_STRIDE_16 = ((96, 3, 5, 5), *[(96, 2, 0, 3)] * 4, (96, 4, 3, 0))
_STRIDE_32 = ((128, 6, 3, 3), (128, 4, 5, 5), (128, 4, 0, 5), (128, 3, 0, 5), *[(128, 4, 0, 3)] * 2)


class Cells(NamedTuple):
    """What each output cell says about the object under it. Each is [B, *, rows, columns]."""

    presence: Tensor  # [1] logit of being near an object's centre
    offset: Tensor  # [2] to that centre, in quarters of the object's size
    log_size: Tensor  # [1]
    classes: Tensor  # [C] logits

    @classmethod
    def of(cls, output: Tensor) -> "Cells":
        return cls(*output.float().split([1, 2, 1, output.shape[1] - 4], dim=1))


class Layer(nn.Module):
    def __init__(
        self, ins: int, outs: int, kernel: int, stride: int = 1, groups: int = 1, relu: bool = True
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(ins, outs, kernel, stride, kernel // 2, groups=groups, bias=False)
        self.norm: nn.BatchNorm2d | nn.Identity = nn.BatchNorm2d(outs)
        self.relu = relu
        # oneDNN has no fast bfloat16 gradient for a strided depthwise convolution.
        self._slow_in_bfloat16 = groups > 1 and stride > 1

    def forward(self, x: Tensor) -> Tensor:
        if self._slow_in_bfloat16 and x.requires_grad and x.is_cpu:
            with torch.autocast("cpu", enabled=False):
                x = self.conv(x.float())
        else:
            x = self.conv(x)
        normal: Tensor = self.norm(x)
        return normal.relu_() if self.relu else normal

    def fold(self) -> None:
        if isinstance(self.norm, nn.BatchNorm2d):
            self.conv, self.norm = fuse_conv_bn_eval(self.conv, self.norm), nn.Identity()


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = super().forward(x)  # type: ignore[no-untyped-call]
        return change + x


def _stage(channels: int, blocks: tuple[tuple[int, int, int, int], ...]) -> nn.Sequential:
    stage = nn.Sequential()
    for index, (outs, expansion, first, middle) in enumerate(blocks):
        wide = channels * expansion
        layers = [Layer(channels, channels, first, groups=channels, relu=False)] if first else []
        layers.append(Layer(channels, wide, 1))
        if middle:
            layers.append(Layer(wide, wide, middle, 1 if index else 2, groups=wide))
        layers.append(Layer(wide, outs, 1, relu=False))
        stage.append(Residual(*layers) if index else nn.Sequential(*layers))
        channels = outs
    return stage


def mixer(channels: int) -> Residual:
    return Residual(Layer(channels, channels, 3), Layer(channels, channels, 3, relu=False))


class Network(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.classes = classes
        self.trunk = nn.ModuleList(
            [
                nn.Sequential(Layer(3, 32, 3, 2), Layer(32, 32, 3, 2), Layer(32, 32, 1)),
                nn.Sequential(Layer(32, 96, 3, 2), Layer(96, 64, 1)),
                _stage(64, _STRIDE_16),
                _stage(96, _STRIDE_32),
            ]
        )
        # The pyramid, from stride 16 down to stride 4.
        self.from_above = nn.ModuleList([Layer(128, 128, 3), Layer(128, 64, 1), Layer(64, 32, 1)])
        self.from_trunk = nn.ModuleList([Layer(96, 128, 1), Layer(64, 64, 1), Layer(32, 32, 1)])
        self.mix = nn.ModuleList([mixer(128), mixer(64), Layer(32, 32, 3)])
        # Every level adds to the output, so that a few labels can use the rich coarse features.
        self.heads = nn.ModuleList(nn.Conv2d(width, 4 + classes, 1) for width in (128, 64, 32))
        for parameter in self.heads.parameters():
            nn.init.zeros_(parameter)
        self.heads.state_dict()["2.bias"][0] = -4.0  # nearly all ground is empty

    def forward(self, pixels: Tensor) -> Tensor:
        """RGB in 0..255 [B, 3, H, W] to the channels of `Cells` [B, 4 + C, H / 4, W / 4]."""
        return self.read_out(self.pyramid(pixels))

    def pyramid(self, pixels: Tensor) -> list[Tensor]:
        """Features at strides 16, 8 and 4."""
        x = (pixels - GREY) / 58.0
        stages = []
        for stage in self.trunk:
            x = stage(x)
            stages.append(x)
        levels = []
        for above, across, mix, stage_output in zip(
            self.from_above, self.from_trunk, self.mix, stages[-2::-1], strict=True
        ):
            x = mix(across(stage_output) + functional.interpolate(above(x), scale_factor=2.0))
            levels.append(x)
        return levels

    def read_out(self, levels: list[Tensor]) -> Tensor:
        output: Tensor = self.heads[0](levels[0]).float()
        for head, level in zip(self.heads[1:], levels[1:], strict=True):
            output = head(level) + functional.interpolate(output, scale_factor=2.0, mode="bilinear")
        return output

    def folded(self) -> "Network":
        """A copy for counting only, with batch norm folded into the convolutions."""
        network = copy.deepcopy(self).eval().requires_grad_(False)
        for layer in list(network.modules()):
            if isinstance(layer, Layer):
                layer.fold()
        return network

    def weights(self) -> Weights:
        """For the model file. Kernels keep half precision; batch norm's statistics need more."""
        return {
            name: values.cpu().numpy().astype(np.float16 if values.ndim == 4 else np.float32, "C")
            for name, values in self.state_dict().items()
            if values.is_floating_point()
        }

    @classmethod
    def of(cls, weights: Weights, classes: int) -> "Network":
        network = cls(classes)
        own = {name: torch.tensor(v) for name, v in weights.items() if not name.startswith(NAMER)}
        try:
            network.load_state_dict(own)
        except RuntimeError as error:
            raise ValueError("its weights do not fit its card") from error
        return network
