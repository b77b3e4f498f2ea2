"""Batched changes that leave a face's identity intact: coverings, light, framing and a cheap camera.

Images are (n, 1, height, width) gray levels from 0 to 255. Points are (..., 2) x and y in crop pixels.
"""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.corpus import CROP_SIZE, FACE_ORIGIN, FACE_UNIT
from training.coverings import CoveringWeights, draw_coverings
from training.relief import compute_light_fields

COVERING_COUNT = 4096


class Sampler:
    """Draws one parameter per image, shaped to broadcast. Runs of `group_size` images share each draw."""

    def __init__(self, images: Tensor, group_size: int = 1) -> None:
        self._count, self._group_size, self._device = len(images) // group_size, group_size, images.device

    def draw_uniform(self, low: float = 0.0, high: float = 1.0) -> Tensor:
        return self._share(torch.rand(self._count, 1, 1, 1, device=self._device) * (high - low) + low)

    def draw_normal(self, deviation: float, size: int = 1, channel_count: int = 1) -> Tensor:
        return self._share(torch.randn(self._count, channel_count, size, size, device=self._device) * deviation)

    def draw_flag(self, probability: float) -> Tensor:
        return self.draw_uniform() < probability

    def draw_index(self, count: int) -> Tensor:
        return self._share(torch.randint(count, (self._count,), device=self._device))

    def draw_field(self, deviation: float, cell_count: int, channel_count: int = 1) -> Tensor:
        """Return smooth noise over a crop."""
        cells = self.draw_normal(deviation, cell_count, channel_count)
        return functional.interpolate(cells, (CROP_SIZE, CROP_SIZE), mode="bilinear", align_corners=True)

    def _share(self, values: Tensor) -> Tensor:
        return values.repeat_interleave(self._group_size, dim=0)


class SceneAugmenter:
    """Changes what is in front of the camera."""

    def __init__(self, covering_weights: CoveringWeights, seed: int, device: torch.device) -> None:
        layers, hidden = draw_coverings(covering_weights, COVERING_COUNT, np.random.default_rng(seed))
        self._layers, self._hidden = torch.from_numpy(layers).to(device), torch.from_numpy(hidden).to(device)
        self._light_fields = torch.from_numpy(compute_light_fields()).to(device)[:, None]

    def add_coverings(self, images: Tensor, sampler: Sampler, probability: float) -> tuple[Tensor, Tensor]:
        """Return the images and the hidden fractions of their eyes and mouths, (n, 2)."""
        indices, is_covered = sampler.draw_index(COVERING_COUNT), sampler.draw_flag(probability)
        opacity, gray = self._layers[indices].float().split(1, dim=1)
        covering = gray * compute_face_level(images) * sampler.draw_uniform(0.8, 1.2)
        return images + opacity * is_covered * (covering - images), self._hidden[indices] * is_covered[:, 0, 0]

    def relight(self, images: Tensor, sampler: Sampler) -> Tensor:
        first, second = (self._light_fields[sampler.draw_index(len(self._light_fields))] for _ in range(2))
        irradiance = first + sampler.draw_uniform() ** 2 * second + sampler.draw_uniform(0.15, 0.9) ** 2
        # Gray levels are about the square root of the irradiance.
        shading = torch.where(sampler.draw_flag(0.55), irradiance.sqrt(), 1.0)
        lit = images * shading * (sampler.draw_field(0.3, 4) * sampler.draw_uniform()).exp()
        return lit * (128 / compute_face_level(lit))


def compute_face_level(images: Tensor) -> Tensor:
    """Return the mean gray level between the eyes and the mouth of each crop."""
    return images[..., 60:108, 50:94].mean(dim=(2, 3), keepdim=True) + 1


def create_grid(height: int, width: int, device: torch.device) -> Tensor:
    """Return each pixel's x and y, (1, height, width, 2)."""
    axes = [torch.arange(length, device=device, dtype=torch.float32) for length in (width, height)]
    return torch.stack(torch.meshgrid(*axes, indexing="xy"), dim=-1)[None]


def sample_images(images: Tensor, points: Tensor) -> Tensor:
    """Interpolate crops at `points`, (n, height, width, 2); the border is replicated."""
    return functional.grid_sample(images, points * (2 / (CROP_SIZE - 1)) - 1, padding_mode="border", align_corners=True)


def clamp_to_frame(points: Tensor, sampler: Sampler, probability: float) -> Tensor:
    """Imitate an image border near the face, beyond which sampling replicates the last pixel."""

    def draw_limit(origin: float, nearest: float, farthest: float) -> Tensor:
        distance = torch.where(sampler.draw_flag(probability), sampler.draw_uniform(nearest, farthest), 9 * farthest)
        return origin + FACE_UNIT * distance

    x = points[..., :1].clamp(draw_limit(FACE_ORIGIN.real, -0.7, -1.3), draw_limit(FACE_ORIGIN.real, 0.7, 1.3))
    y = points[..., 1:].clamp(draw_limit(FACE_ORIGIN.imag, -0.3, -1.0), draw_limit(FACE_ORIGIN.imag, 1.15, 2.0))
    return torch.cat([x, y], dim=-1)


def blur_images(images: Tensor) -> Tensor:
    """Apply the binomial filter [1, 2, 1] / 4 along both axes; the border is replicated."""
    return blur_interior(functional.pad(images, (1, 1, 1, 1), mode="replicate"))


def blur_interior(images: Tensor) -> Tensor:
    """Apply the binomial filter without padding, which removes one pixel from each side."""
    rows = images[..., :-2, :] + 2 * images[..., 1:-1, :] + images[..., 2:, :]
    return (rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) / 16


def simulate_camera(images: Tensor, sampler: Sampler, blur_probability: float) -> Tensor:
    """Expose faces of level 128 anew, from dim to overexposed, with haze, blur, noise and compression."""
    scaled = (images.clamp(min=0.1) / 128) ** sampler.draw_normal(0.25).exp()
    haze = sampler.draw_uniform(0, 0.6) * sampler.draw_flag(0.25)
    level = torch.where(sampler.draw_flag(0.35), sampler.draw_uniform(3.5, 15.5) ** 2, sampler.draw_uniform(80, 175))
    exposed = ((scaled * (1 - haze) + haze) * level).clamp(max=270)
    noise_level = sampler.draw_uniform(0.2, 1.9) ** 2 * (level / 128).clamp(0.5, 1)
    exposed = exposed + torch.randn_like(exposed) * noise_level
    soft = blur_images(exposed)
    softer = blur_images(blur_images(blur_images(soft)))
    blurred = soft + sampler.draw_uniform() ** 2 * (softer - soft)
    sharpened = exposed + sampler.draw_uniform(-0.6, 1.5) * sampler.draw_flag(0.6) * (exposed - soft)
    exposed = torch.where(sampler.draw_flag(blur_probability), blurred, sharpened).clamp(0, 255)
    compressed = _quantize_blocks(exposed, sampler.draw_uniform(1, 3.2) ** 2)
    return torch.where(sampler.draw_flag(0.3), compressed, exposed).clamp(0, 255).round()


def _quantize_blocks(images: Tensor, step: Tensor) -> Tensor:
    """Round the 8x8 DCT coefficients, more coarsely at high frequencies, as JPEG does."""
    count, _, height, width = images.shape
    padded = functional.pad(images, (0, -width % 8, 0, -height % 8), mode="replicate")
    frequencies = torch.arange(8, device=images.device, dtype=torch.float32)
    basis = torch.cos(frequencies[:, None] * (frequencies + 0.5) * math.pi / 8)
    basis = basis / basis.norm(dim=1, keepdim=True)
    transform = (basis[:, None, :, None] * basis[None, :, None, :]).reshape(64, 64)
    blocks = functional.pixel_unshuffle(padded - 128, 8).permute(0, 2, 3, 1)
    steps = step * (1 + 0.35 * (frequencies[:, None] + frequencies)).flatten()
    rounded = ((blocks @ transform.T / steps).round() * steps) @ transform
    return functional.pixel_shuffle(rounded.permute(0, 3, 1, 2), 8)[:count, :, :height, :width] + 128
