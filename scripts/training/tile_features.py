"""`core/apidq/tiles.py` for batches on the training device. `train.py` checks that the two agree."""

import torch
from torch import Tensor
from torch.nn import functional

from training.augmentation import blur_images, blur_interior

FACE_WIDTH, FACE_HEIGHT = 98, 114
FEATURE_SHAPE = 26, 22, 80


def compute_tile_features(faces: Tensor) -> Tensor:
    """Return (n, 80, 26, 22) features of (n, 1, FACE_HEIGHT, FACE_WIDTH) gray levels."""
    fine = blur_interior((faces + 8).log())
    medium = blur_interior(fine)
    coarse = blur_interior(blur_interior(medium))

    def crop(plane: Tensor, x: int, y: int) -> Tensor:
        return plane[..., y : y + FACE_HEIGHT - 10, x : x + FACE_WIDTH - 10]

    def compute_differences(plane: Tensor, start: int) -> tuple[Tensor, Tensor]:
        center = crop(plane, start, start)
        return crop(plane, start + 1, start) - center, crop(plane, start, start + 1) - center

    center = crop(medium, 3, 3)
    curvature = (
        2 * (crop(medium, 2, 3) + crop(medium, 4, 3) - 2 * center),
        2 * (crop(medium, 3, 2) + crop(medium, 3, 4) - 2 * center),
    )
    planes = compute_differences(fine, 4), compute_differences(coarse, 1), curvature
    dx, dy = (torch.cat(axis, dim=1) for axis in zip(*planes, strict=True))
    magnitudes = functional.avg_pool2d((dx**2 + dy**2).sqrt(), 4)
    for _ in range(4):
        magnitudes = blur_images(magnitudes)
    gain = 5 / (magnitudes + 0.005)
    levels = torch.arange(-8, 9, 4, device=faces.device)[:, None, None, None]

    def compute_soft_bins(differences: Tensor) -> Tensor:
        tiles = functional.pixel_unshuffle(differences, 4).unflatten(1, (3, 1, 16))
        return (4 - ((tiles * gain[:, :, None, None]).round().clamp(-8, 8) - levels).abs()).relu()

    counts = (compute_soft_bins(dy)[:, :, :, None] * compute_soft_bins(dx)[:, :, None]).sum(dim=4).flatten(1, 3)
    intensity = functional.avg_pool2d(crop(fine, 4, 4), 2)
    deviation, mean = torch.std_mean(intensity, dim=(2, 3), keepdim=True, correction=0)
    intensity = functional.pixel_unshuffle((intensity - mean) / (deviation + 0.1), 2)
    return torch.cat([counts.sqrt() / 8, intensity / 2, 4 * magnitudes[:, :1].sqrt()], dim=1)
