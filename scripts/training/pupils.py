"""Trains the network that refines each pupil, on a patch of higher resolution than the landmark network's."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from training.augmentation import Sampler, simulate_camera
from training.corpus import FACE_UNIT, Corpus
from training.labelling import warp_image
from training.landmarks import create_inputs
from training.network import LayerSpec, Schedule, TrainableNetwork, Trainer

PATCH_SIZE, PATCH_SPAN = 24, 0.7  # pixels, and eye distances
LAYERS = [LayerSpec(32), LayerSpec(32, stride=2), LayerSpec(64, 0)]
BATCH_SIZE = 256
START_ERROR = 0.03  # eye distances; the deviation of the landmark network's pupils


def draw_eye_patches(corpus: Corpus, rows: np.ndarray, rng: Generator) -> tuple[Tensor, Tensor]:
    """Return network inputs around displaced pupils, and each pupil's offset from the center in eye distances."""
    offsets = rng.normal(0, START_ERROR, (BATCH_SIZE, 2))
    axes = FACE_UNIT * np.exp(rng.normal(0.04, 0.07, BATCH_SIZE) + 1j * rng.normal(0, 0.05, BATCH_SIZE))
    patches = np.empty((BATCH_SIZE, 1, PATCH_SIZE, PATCH_SIZE), np.float32)
    for index, (row, axis) in enumerate(zip(rng.choice(rows, BATCH_SIZE), axes.tolist(), strict=True)):
        center = complex(corpus.landmarks[row, index % 2]) - axis * complex(*offsets[index])
        step = axis * PATCH_SPAN / PATCH_SIZE
        patches[index] = warp_image(
            corpus.crops[row], center - step * (PATCH_SIZE - 1) / 2 * (1 + 1j), step, PATCH_SIZE
        )
    half = BATCH_SIZE // 2
    patches[:half], offsets[:half, 0] = patches[:half, ..., ::-1].copy(), -offsets[:half, 0]
    images = torch.from_numpy(patches)
    images = simulate_camera(images * 100 / (images.mean(dim=(2, 3), keepdim=True) + 1), Sampler(images), 0.2)
    return create_inputs(images, 1), torch.from_numpy(offsets).float()


def train_pupil_network(corpus: Corpus, schedule: Schedule, seed: int, work_directory: Path) -> None:
    """Write `pupils.npz` and its checkpoint to `work_directory`. The network is too small to gain from a GPU."""
    torch.manual_seed(seed)
    rng, rows = np.random.default_rng(seed), np.flatnonzero(corpus.is_precise & (np.abs(corpus.angles[:, 0]) < 35))
    network = TrainableNetwork((PATCH_SIZE // 4, PATCH_SIZE // 4, 16), LAYERS, 16)
    trainer = Trainer(network, schedule, work_directory / "pupils.pt")
    for step in trainer.iterate_steps():
        inputs, offsets = draw_eye_patches(corpus, rows, rng)
        errors = network(inputs)[:, :2] - offsets / START_ERROR
        trainer.apply_loss(step, {"distance": (errors.square().sum(dim=1) + 0.01).sqrt().mean()})
    network.export(work_directory / "pupils.npz", draw_eye_patches(corpus, rows, rng)[0])
