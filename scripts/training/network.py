"""The trainable counterpart of `core/numeric/network.py`, its optimizer, and its export with 8-bit weights."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.quantization import FloatLayer, quantize_network

CHECKPOINT_INTERVAL = 500  # steps

log = logging.getLogger(__name__)


class LayerSpec(NamedTuple):
    channel_count: int
    kernel_size: int = 3  # 0 spans the whole input, which makes a fully connected layer
    stride: int = 1
    has_relu: bool = True
    is_residual: bool = False  # adds the input of the layer before


def create_residual_blocks(channel_count: int, block_count: int) -> list[LayerSpec]:
    return [LayerSpec(channel_count), LayerSpec(channel_count, has_relu=False, is_residual=True)] * block_count


class Convolution(nn.Module):
    def __init__(self, spec: LayerSpec, input_shape: tuple[int, int, int], is_last: bool) -> None:
        super().__init__()
        height, width, channel_count = input_shape
        self.spec, self.padding = spec, max(0, spec.kernel_size - 1) // 2
        self.kernel_shape = (spec.kernel_size or height, spec.kernel_size or width, channel_count)
        rows, columns = ((side - 1) // spec.stride + 1 if spec.kernel_size else 1 for side in (height, width))
        self.output_shape = rows, columns, spec.channel_count
        # Muon needs matrices, and this order of axes is the one that the product reads.
        fan_in = int(np.prod(self.kernel_shape))
        self.weight = nn.Parameter(torch.randn(spec.channel_count, fan_in) / fan_in**0.5 * (0.1 if is_last else 1))
        self.norm = None if is_last else nn.BatchNorm2d(spec.channel_count, momentum=0.03)
        self.bias = nn.Parameter(torch.zeros(spec.channel_count)) if is_last else None
        if self.norm and spec.is_residual:
            nn.init.constant_(self.norm.weight, 0.2)

    def forward(self, inputs: Tensor) -> Tensor:
        kernel = self.weight.view(-1, *self.kernel_shape).permute(0, 3, 1, 2)
        if self.norm is None:
            # Half precision would limit landmarks to about a tenth of a pixel.
            with torch.autocast(inputs.device.type, enabled=False):
                return functional.linear(inputs.float().permute(0, 2, 3, 1).flatten(1), self.weight, self.bias)
        if self.spec.kernel_size == 0:
            return self.norm(functional.linear(inputs.permute(0, 2, 3, 1).flatten(1), self.weight)[..., None, None])
        return self.norm(functional.conv2d(inputs, kernel, None, self.spec.stride, self.padding))

    def fold_normalization(self) -> tuple[Tensor, Tensor]:
        """Return the weights and biases that include batch normalization."""
        if self.norm is None:
            assert self.bias is not None
            return self.weight, self.bias
        assert self.norm.running_mean is not None and self.norm.running_var is not None
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        return self.weight * gain[:, None], self.norm.bias - self.norm.running_mean * gain


class TrainableNetwork(nn.Module):
    """Convolutions in sequence, then a fully connected layer of `output_size` values."""

    def __init__(self, input_shape: tuple[int, int, int], specs: Sequence[LayerSpec], output_size: int) -> None:
        super().__init__()
        self.input_shape, layers = input_shape, list[Convolution]()
        for index, spec in enumerate([*specs, LayerSpec(output_size, 0, has_relu=False)]):
            layers.append(Convolution(spec, layers[-1].output_shape if layers else input_shape, index == len(specs)))
        self.layers, self._modules_by_index = layers, nn.ModuleList(layers)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.compute_activations(inputs)[-1]

    def compute_activations(self, inputs: Tensor) -> list[Tensor]:
        """Return `inputs` and each layer's output."""
        activations = [inputs.contiguous(memory_format=torch.channels_last)]
        with torch.autocast(inputs.device.type, torch.bfloat16, enabled=inputs.is_cuda):
            for layer in self.layers:
                outputs = layer(activations[-1]) + activations[-2] if layer.spec.is_residual else layer(activations[-1])
                activations.append(outputs.relu() if layer.spec.has_relu else outputs)
        return activations

    @torch.no_grad()
    def export(self, path: Path, calibration_inputs: Tensor, **extra_arrays: np.ndarray) -> None:
        """Write the file that `Network.load` reads; `calibration_inputs` set each activation's range."""
        self.eval()
        activations = self.cpu().compute_activations(calibration_inputs.cpu())
        layers = []
        for layer, inputs in zip(self.layers, activations, strict=False):
            weights, biases = (values.numpy(force=True) for values in layer.fold_normalization())
            kernel, spec = weights.reshape(-1, *layer.kernel_shape), layer.spec
            samples = inputs.permute(0, 2, 3, 1).numpy()
            layers.append(FloatLayer(kernel, biases, spec.stride, layer.padding, spec.is_residual, samples))
        np.savez_compressed(path, allow_pickle=False, **quantize_network(layers), **extra_arrays)
        self.to(calibration_inputs.device)


@dataclass(frozen=True)
class Schedule:
    """Training ends after `step_count` steps or `max_minutes`, and the learning rate reaches zero by then."""

    step_count: int
    max_minutes: float = float("inf")
    learning_rate: float = 0.004


class Trainer:
    """Muon for the matrices and AdamW for the rest. An existing checkpoint is resumed."""

    def __init__(self, model: nn.Module, schedule: Schedule, checkpoint_path: Path) -> None:
        self._model, self._schedule, self._checkpoint_path, self._first_step = model, schedule, checkpoint_path, 0
        self.progress = 0.0  # from 0 to 1
        if checkpoint_path.exists():
            checkpoint = torch.load(checkpoint_path, map_location="cpu")
            model.load_state_dict(checkpoint["model"])
            self._first_step = checkpoint["step"]
        matrices = [parameter for parameter in model.parameters() if parameter.ndim == 2]
        vectors = [parameter for parameter in model.parameters() if parameter.ndim != 2]
        self._optimizers = [
            torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(vectors, weight_decay=0, fused=True),
        ]

    def iterate_steps(self) -> Iterator[int]:
        """Yield each step's index with the learning rate set; the caller then calls `apply_loss`."""
        schedule, step, start = self._schedule, self._first_step, time.monotonic()
        while (progress := max(step / schedule.step_count, (time.monotonic() - start) / 60 / schedule.max_minutes)) < 1:
            warm_up = min(1, (step - self._first_step + 1) / 100)
            for optimizer in self._optimizers:
                optimizer.param_groups[0]["lr"] = schedule.learning_rate * warm_up * min(1, (1 - progress) / 0.8)
            self.progress = progress
            yield step
            step += 1
            if step % CHECKPOINT_INTERVAL == 0:
                self._save_checkpoint(step)
        self._save_checkpoint(step)

    def apply_loss(self, step: int, terms: dict[str, Tensor]) -> None:
        torch.stack(list(terms.values())).sum().backward()
        for optimizer in self._optimizers:
            optimizer.step()
            optimizer.zero_grad()
        if step % 200 == 0:
            log.info("%s %d: %s", self._checkpoint_path.stem, step, " ".join(f"{k}={v:.4f}" for k, v in terms.items()))

    def _save_checkpoint(self, step: int) -> None:
        partial_path = self._checkpoint_path.with_suffix(".part")
        torch.save({"model": self._model.state_dict(), "step": step}, partial_path)
        partial_path.replace(self._checkpoint_path)


def select_device() -> torch.device:
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
