"""Distills the teacher into the network over RD-APIDQ tile histograms."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from eigenblock.core.apidq.conditions import fit_condition_projection
from eigenblock.core.apidq.metric import COHORT_NORM
from training import coverings
from training.augmentation import (
    Sampler,
    SceneAugmenter,
    clamp_to_frame,
    compute_face_level,
    create_grid,
    sample_images,
    simulate_camera,
)
from training.corpus import CROP_SIZE, CROP_TEMPLATE, FACE_UNIT, TEACHER_OFFSET, Corpus
from training.network import LayerSpec, Schedule, TrainableNetwork, Trainer, create_residual_blocks, select_device
from training.relief import compute_relief
from training.teacher import Teacher
from training.tile_features import FACE_HEIGHT, FACE_WIDTH, FEATURE_SHAPE, compute_tile_features

EMBEDDING_SIZE = 256
OUTPUT_SIZE = EMBEDDING_SIZE + 16  # the first extra output is the reliability; layers have multiples of 16 channels
LAYERS = [
    LayerSpec(64, 2, stride=2),
    *create_residual_blocks(64, 2),
    LayerSpec(128, stride=2),
    *create_residual_blocks(128, 4),
    LayerSpec(64, 1, has_relu=False),
]
PAIRWISE_WEIGHT = 8
COHORT_SIZE = 2048
FACE_CORNER = TEACHER_OFFSET + 7 + 3j  # of the student's input in a crop
GROUP_SIZE = 4  # different people who share a covering, a light and a camera
VIEW_COUNT = 2  # student inputs per teacher label
COVERING_WEIGHTS: coverings.CoveringWeights = {
    coverings.draw_glasses: 12,
    coverings.draw_sunglasses: 1.5,
    coverings.draw_mask: 1.5,
    coverings.draw_cap: 4,
    coverings.draw_fringe: 4,
    coverings.draw_beard: 6,
    coverings.draw_headscarf: 5,
    coverings.draw_backlight: 2,
    coverings.draw_occluder: 3,
}


class Hint(NamedTuple):
    """Regressing a feature map of the teacher gives more signal per face, which speeds up early training."""

    layer_count: int  # of the student, up to the layer that predicts the map
    rows: slice  # of the teacher's map, which covers more than the student's input
    columns: slice
    weight: float


HINTS = Hint(5, slice(1, 14), slice(2, 13), 0.75), Hint(14, slice(0, 7), slice(1, 7), 1.5)


class DistillationBatches:
    """Makes new identities from the corpus, labels them with the teacher, and degrades them for the student."""

    def __init__(self, corpus: Corpus, teacher_path: Path, seed: int, device: torch.device) -> None:
        self._crops = torch.from_numpy(corpus.crops).to(device)[:, None]
        self._yaws = torch.tensor(corpus.angles[:, 0], dtype=torch.float32, device=device)
        # The teacher's labels say little about blurred faces and profiles.
        detail = np.array(
            [
                cv2.Laplacian(crop[50:110, 45:99], cv2.CV_32F).std() / (crop[50:110, 45:99].std() + 1)
                for crop in corpus.crops
            ]
        )
        weights = np.clip(detail / np.median(detail), 0.3, 1.2) * np.where(corpus.is_precise, 1, 0.3)
        self._weights = torch.from_numpy(weights).to(device)
        self._augmenter, self._teacher = SceneAugmenter(COVERING_WEIGHTS, seed, device), Teacher(teacher_path, device)
        self._relief = torch.from_numpy(cv2.GaussianBlur(compute_relief(), (0, 0), 2.0) - 1).to(device)
        self._crop_grid = create_grid(CROP_SIZE, CROP_SIZE, device)
        self._center = torch.tensor([CROP_TEMPLATE.mean().real, CROP_TEMPLATE.mean().imag], device=device).float()
        crops = self._crops[:: max(1, len(self._crops) // 30_000)]  # the same for every resumed run
        embeddings = torch.cat([self._teacher.compute_outputs(batch.float())[0] for batch in crops.split(256)]).double()
        axes = torch.linalg.eigh(embeddings.T.cov())[1][:, -EMBEDDING_SIZE:]
        self._mean, self._axes = embeddings.mean(dim=0).float(), (axes * axes.sum(dim=0).sign()).float()
        maps = self._teacher.compute_outputs(crops[:: max(1, len(crops) // 512)].float())[1:]
        self._map_statistics = [(values.mean(dim=0), values.var(dim=0).mean().sqrt()) for values in maps]
        self.map_channel_counts = [values.shape[1] for values in maps]
        is_eager = device.type != "cuda"
        self._label_faces = torch.compile(self._teacher.compute_outputs, disable=is_eager)
        self._create_inputs = torch.compile(self._degrade_faces, disable=is_eager)

    @torch.no_grad()
    def draw_batch(self, face_count: int) -> tuple[Tensor, list[Tensor]]:
        """Return the student's inputs, and its target embeddings and maps for HINTS, with VIEW_COUNT rows per face."""
        faces = self._synthesize_faces(face_count)
        embeddings, *maps = self._label_faces(faces)
        targets = [functional.normalize((embeddings - self._mean) @ self._axes)]
        for hint, values, (mean, deviation) in zip(HINTS, maps, self._map_statistics, strict=True):
            targets.append(((values - mean) / deviation).permute(0, 2, 3, 1)[:, hint.rows, hint.columns])
        inputs = self._create_inputs(faces.repeat(VIEW_COUNT, 1, 1, 1))
        return inputs, [torch.cat([values] * VIEW_COUNT) for values in targets]

    @torch.no_grad()
    def draw_real_inputs(self, count: int) -> Tensor:
        """Return the student's inputs for degraded faces of the corpus; `count` is a multiple of GROUP_SIZE."""
        indices = torch.randperm(max(count, len(self._crops)))[:count] % len(self._crops)
        return torch.cat([self._degrade_faces(self._crops[batch].float()) for batch in indices.split(256)])

    def draw_clean_inputs(self, count: int, indices: np.ndarray) -> Tensor:
        """Return the student's inputs for unchanged faces from `indices` of the corpus."""
        x, y = int(FACE_CORNER.real), int(FACE_CORNER.imag)
        selected = torch.from_numpy(indices)[torch.randperm(max(count, len(indices)))[:count] % len(indices)]
        faces = self._crops[selected][..., y : y + FACE_HEIGHT, x : x + FACE_WIDTH].float()
        return torch.cat([compute_tile_features(batch) for batch in faces.split(256)])

    def _synthesize_faces(self, count: int) -> Tensor:
        """Blend and deform faces of similar yaw; the teacher labels the result as a person of its own."""
        indices = torch.multinomial(self._weights, 2 * count, replacement=True)
        faces = self._crops[indices].float()
        is_mirrored = Sampler(faces).draw_flag(0.5)
        faces = torch.where(is_mirrored, faces.flip(3), faces)
        faces = faces[torch.where(is_mirrored.flatten(), -self._yaws[indices], self._yaws[indices]).argsort()]
        level = compute_face_level(faces)
        faces = faces * (level.clamp(100, 150) / level)
        first, second = faces[0::2], faces[1::2]
        sampler = Sampler(first)
        rows = sampler.draw_field(1, 5)[..., CROP_SIZE // 2, None] + 0.5 * sampler.draw_field(1, 4)
        fraction = (rows * sampler.draw_uniform(0, 8)).sigmoid() * sampler.draw_flag(0.55)
        blend = first + fraction * (second * compute_face_level(first) / compute_face_level(second) - first)
        # Symmetric about the face's axis, like most differences between real faces.
        shift = sampler.draw_field(1.7, 8, 2)
        shift = (shift + torch.cat([-shift[:, :1], shift[:, 1:]], dim=1).flip(3)) / 2
        deformed = sample_images(blend, self._crop_grid + shift.permute(0, 2, 3, 1))
        return torch.where(sampler.draw_flag(0.5), deformed, blend).clamp(0, 255)

    def _degrade_faces(self, faces: Tensor) -> Tensor:
        shared, own = Sampler(faces, GROUP_SIZE), Sampler(faces)
        faces = self._augmenter.relight(self._augmenter.add_coverings(faces, shared, 0.42)[0], shared)
        x, y = int(FACE_CORNER.real), int(FACE_CORNER.imag)
        offsets = self._crop_grid[:, y : y + FACE_HEIGHT, x : x + FACE_WIDTH] - self._center
        relief = self._relief[y : y + FACE_HEIGHT, x : x + FACE_WIDTH, None]
        # A turn shifts each point by its height, and a near lens enlarges the nose.
        turn = torch.cat([shared.draw_normal(0.11 * FACE_UNIT), shared.draw_normal(0.16 * FACE_UNIT)], dim=-1)
        offsets = offsets - relief * (turn + shared.draw_uniform(-0.03, 0.14) * offsets) * shared.draw_flag(0.6)
        perpendicular = torch.stack([-offsets[..., 1], offsets[..., 0]], dim=-1)
        error = torch.cat([own.draw_normal(1.0), own.draw_normal(1.0)], dim=-1)
        points = self._center + offsets * own.draw_normal(0.03).exp() + perpendicular * own.draw_normal(0.03) + error
        return compute_tile_features(
            simulate_camera(sample_images(faces, clamp_to_frame(points, own, 0.04)), shared, 0.25)
        )


def compute_losses(outputs: Tensor, targets: Tensor) -> dict[str, Tensor]:
    """Regression alone leaves errors that are correlated under one camera; the pairwise terms penalize those."""
    embeddings = functional.normalize(outputs[:, :EMBEDDING_SIZE])
    cosines = (embeddings * targets).sum(dim=1)
    errors = (embeddings @ embeddings.T - targets @ targets.T).square()
    group_count = len(errors) // GROUP_SIZE
    group_errors = errors.view(group_count, GROUP_SIZE, group_count, GROUP_SIZE).diagonal(dim1=0, dim2=2)
    return {
        "regression": 1 - cosines.mean(),
        "pairs": PAIRWISE_WEIGHT * errors.mean(),
        "groups": PAIRWISE_WEIGHT * 2 / 3 * group_errors.mean(),
        "reliability": functional.mse_loss(outputs[:, EMBEDDING_SIZE], cosines.detach()),
    }


def train_embedder(
    corpus: Corpus,
    cohort_indices: np.ndarray,
    teacher_path: Path,
    schedule: Schedule,
    seed: int,
    work_directory: Path,
    batch_size: int = 1024,
) -> None:
    """Write `embedder.npz` and its checkpoint to `work_directory`.

    Half of the cohort is degraded faces of the whole corpus, and half is clean faces from `cohort_indices`.
    """
    torch.manual_seed(seed)
    device = select_device()
    network = TrainableNetwork(FEATURE_SHAPE, LAYERS, OUTPUT_SIZE).to(device)
    batches = DistillationBatches(corpus, teacher_path, seed, device)
    heads = [
        nn.Linear(LAYERS[hint.layer_count - 1].channel_count, channel_count, device=device)
        for hint, channel_count in zip(HINTS, batches.map_channel_counts, strict=True)
    ]
    trainer = Trainer(nn.ModuleList([network, *heads]), schedule, work_directory / "embedder.pt")
    compute_activations = torch.compile(network.compute_activations, disable=device.type != "cuda")
    for step in trainer.iterate_steps():
        inputs, (targets, *maps) = batches.draw_batch(batch_size)
        activations, decay = compute_activations(inputs), max(0, 0.85 - trainer.progress)
        hint_losses = [
            hint.weight * functional.mse_loss(head(activations[hint.layer_count].float().permute(0, 2, 3, 1)), target)
            for hint, head, target in zip(HINTS, heads, maps, strict=True)
        ]
        trainer.apply_loss(step, compute_losses(activations[-1], targets) | {"hints": decay * sum(hint_losses)})
    inputs = batches.draw_real_inputs(COHORT_SIZE)
    with torch.no_grad():
        cohort_inputs = [inputs[: COHORT_SIZE // 2], batches.draw_clean_inputs(COHORT_SIZE // 2, cohort_indices)]
        outputs = torch.cat([network.eval()(batch) for batch in torch.cat(cohort_inputs).split(256)])
    cohort = (COHORT_NORM * functional.normalize(outputs[:, :EMBEDDING_SIZE])).round().clamp(-127, 127)
    mean, axes = fit_condition_projection(inputs.permute(0, 2, 3, 1).contiguous().cpu().numpy())
    network.export(
        work_directory / "embedder.npz",
        inputs[:1024],
        mean_input=inputs.mean(dim=0).permute(1, 2, 0).half().cpu().numpy(),
        cohort=cohort.to(torch.int8).cpu().numpy(),
        condition_mean=mean,
        condition_axes=axes,
    )
