"""Trains the two networks that verify a peak of A(m,n) and place its landmarks.

A window is a row (image index, origin x, origin y, axis x, axis y): a similarity transform in crop pixels.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training import coverings
from training.augmentation import Sampler, SceneAugmenter, clamp_to_frame, create_grid, sample_images, simulate_camera
from training.corpus import CROP_SIZE, TEMPLATE_INDICES, Corpus
from training.network import LayerSpec, Schedule, TrainableNetwork, Trainer, create_residual_blocks, select_device

PATCH_SIZE, PATCH_SPAN = 64, 3.0  # pixels, and eye distances
OUTPUT_SIZE = 32  # 24 landmark offsets, log-odds, yaw, pitch, and the log-odds of hidden eyes and mouth
LOG_ODDS, ANGLES, OCCLUSION = 24, slice(25, 27), slice(27, 29)
DEGREES_PER_UNIT = 50
MESH_PITCH_DEGREES = -7.0  # the mesh's median pitch, which is defined as level
# From each mesh vertex to the point that galleries store under that landmark's name, in eye distances.
MESH_OFFSETS = (
    np.array([-11 + 5j, 11 + 5j, 52 + 28j, -15 + 28j, 15 + 28j, -52 + 28j, 29j, -8 + 12j, 8 + 12j, 42j, 6j, 11j]) / 1000
)
PROPOSAL_LAYERS = [LayerSpec(32), LayerSpec(32, stride=2), LayerSpec(64, stride=2), LayerSpec(96, 0)]
LANDMARK_LAYERS = [
    LayerSpec(32),
    LayerSpec(48, stride=2),
    *create_residual_blocks(48, 1),
    LayerSpec(80, stride=2),
    *create_residual_blocks(80, 2),
    LayerSpec(192, 0),
]
COVERING_WEIGHTS: coverings.CoveringWeights = {
    coverings.draw_glasses: 8,
    coverings.draw_sunglasses: 5,
    coverings.draw_mask: 7,
    coverings.draw_cap: 2,
    coverings.draw_fringe: 2,
    coverings.draw_beard: 4,
    coverings.draw_headscarf: 3,
    coverings.draw_backlight: 2,
    coverings.draw_occluder: 10,
}
HARD_NEGATIVE_COUNT = 4096


class WindowBatches:
    """`negatives` and `false_peaks` come from `find_false_peaks`.

    `geometry` has `mean_shape` and `fit_matrix`, complex, and `mirrored_indices`, from `core/faces/geometry.py`.
    """

    def __init__(
        self,
        corpus: Corpus,
        negatives: np.ndarray,
        false_peaks: np.ndarray,
        geometry: dict[str, np.ndarray],
        seed: int,
        device: torch.device,
    ) -> None:
        faces = torch.from_numpy(corpus.crops).to(device)
        self._images = torch.cat([faces, faces.flip(2), torch.from_numpy(negatives).to(device)])[:, None]
        self._device = device
        self._false_peaks = torch.tensor(
            false_peaks + np.array([2 * len(corpus), 0, 0, 0, 0]), dtype=torch.float32, device=device
        )
        mirrored = CROP_SIZE - 1 - corpus.landmarks[:, geometry["mirrored_indices"]].conj()
        landmarks = np.concatenate([corpus.landmarks, mirrored])
        landmarks += MESH_OFFSETS * (landmarks[:, 1:2] - landmarks[:, :1])
        self._landmarks = torch.from_numpy(landmarks).to(device)
        angles = corpus.angles - np.outer(corpus.is_precise, (0, MESH_PITCH_DEGREES))
        self._angles = torch.tensor(
            np.concatenate([angles, angles * (-1, 1)]) / DEGREES_PER_UNIT, device=device
        ).float()
        point_weights = np.where(corpus.is_precise[:, None], 1.0, 0.1 + 0.2 * np.isin(range(12), TEMPLATE_INDICES))
        self._point_weights = (
            torch.tensor(point_weights * ([3, 3] + [1] * 4 + [2] + [1] * 5), device=device).float().repeat(2, 1)
        )
        self._dark_eyes = torch.from_numpy(_detect_sunglasses(corpus.crops)).to(device).repeat(2)
        self._face_weights = 1 + 2 * (self._angles[:, 0].abs() > 0.6).float() + self._dark_eyes
        self._mean_shape = torch.tensor(geometry["mean_shape"], dtype=torch.complex64, device=device)
        self._fit_matrix = torch.tensor(geometry["fit_matrix"], dtype=torch.complex64, device=device).T
        grid = torch.view_as_complex(create_grid(PATCH_SIZE, PATCH_SIZE, device))
        self._grid = (grid - (PATCH_SIZE - 1) / 2 * (1 + 1j)) * (PATCH_SPAN / PATCH_SIZE) + 0.5j
        self._augmenter = SceneAugmenter(COVERING_WEIGHTS, seed, device)

    def draw_faces(self, count: int, max_error: float) -> Tensor:
        indices = torch.multinomial(self._face_weights, count, replacement=True)
        origins, axes = (self._landmarks[indices] @ self._fit_matrix).T
        error = max_error * torch.rand(count, device=self._device).clamp(min=0.25)
        return self.perturb_windows(_pack_windows(indices, origins, axes), error)

    def draw_scene_windows(self, count: int) -> Tensor:
        return self.perturb_windows(
            self._false_peaks[torch.randint(len(self._false_peaks), (count,), device=self._device)], 0.2
        )

    def draw_face_parts(self, count: int) -> Tensor:
        """Return windows on faces that are no upright face: a part of one, or one that is sideways or upside down."""
        indices, origins, axes = _unpack_windows(self.draw_faces(count, 1.0))
        centers, random = origins + 0.5j * axes, torch.rand(5, count, device=self._device)
        is_part = random[0] < 0.55
        centers = centers + is_part * torch.polar(1.6 * random[1].sqrt(), 6.283 * random[2]) * axes
        axes = axes * torch.where(
            is_part,
            torch.polar(0.22 + 0.24 * random[3], random[4] - 0.5),
            torch.polar(1 + 0 * random[3], 1.45 + 3.38 * random[4]),
        )
        return _pack_windows(indices, centers - 0.5j * axes, axes)

    def perturb_windows(self, windows: Tensor, error: Tensor | float) -> Tensor:
        """An `error` of 1 is about that of a peak of A(m,n): 0.2 eye distances, 16% in size and 15 degrees."""
        indices, origins, axes = _unpack_windows(windows)
        noise = torch.randn(4, len(windows), device=self._device).clamp(-2.2, 2.2) * error
        centers = origins + axes * (0.5j + 0.2 * torch.complex(noise[0], noise[1]))
        axes = axes * torch.complex(0.16 * noise[2], 0.26 * noise[3]).exp()
        return _pack_windows(indices, centers - 0.5j * axes, axes)

    def align_windows(self, windows: Tensor, outputs: Tensor) -> Tensor:
        """Move windows to the predicted landmarks, as the product does between the two networks."""
        indices, origins, axes = _unpack_windows(windows)
        shapes = self._mean_shape + torch.view_as_complex(outputs[:, :LOG_ODDS].reshape(-1, 12, 2).contiguous())
        return _pack_windows(indices, *((origins[:, None] + axes[:, None] * shapes) @ self._fit_matrix).T)

    def render_plain(self, windows: Tensor) -> Tensor:
        indices, origins, axes = _unpack_windows(windows)
        points = torch.view_as_real(origins[:, None, None] + axes[:, None, None] * self._grid)
        return sample_images(self._images[indices].float(), points)

    def render_batch(self, faces: Tensor, negatives: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
        """Return augmented patches of both, and the faces' offsets, point weights, angles and hidden fractions."""
        indices, origins, axes = _unpack_windows(torch.cat([faces, negatives]))
        images, count = self._images[indices].float(), len(faces)
        sampler = Sampler(images)
        images, hidden = self._augmenter.add_coverings(images, sampler, 0.38)
        # Stretch and shear as a tilted print does, so that a flat image never shows false parallax.
        skew = torch.complex(sampler.draw_normal(0.06), sampler.draw_normal(0.06))[:, 0] * sampler.draw_flag(0.5)[:, 0]
        points = origins[:, None, None] + axes[:, None, None] * (self._grid + skew * self._grid.conj())
        # Many training faces are tight crops with replicated borders, which must not become a sign of a face.
        points = torch.view_as_real(points)
        points = torch.cat(
            [
                clamp_to_frame(part, Sampler(part), rate)
                for part, rate in ((points[:count], 0.08), (points[count:], 0.25))
            ]
        )
        patches = simulate_camera(sample_images(self._augmenter.relight(images, sampler), points), sampler, 0.2)
        indices, skew = indices[:count], skew[:count, 0]
        shapes = (self._landmarks[indices] - origins[:count, None]) / axes[:count, None]
        shapes = (shapes - skew * shapes.conj()) / (1 - skew.abs() ** 2)
        hidden = torch.stack([hidden[:count, 0].maximum(self._dark_eyes[indices]), hidden[:count, 1]], dim=1)
        return patches, (
            torch.view_as_real(shapes - self._mean_shape),
            self._point_weights[indices],
            self._angles[indices],
            hidden,
        )


def create_inputs(patches: Tensor, reduction: int) -> Tensor:
    """The counterpart of `sample_patches` in `core/faces/patches.py`: standardized log intensity in 4x4 tiles."""
    values = (functional.avg_pool2d(patches, reduction) + 8).log()
    deviation, mean = torch.std_mean(values, dim=(2, 3), keepdim=True, correction=0)
    return functional.pixel_unshuffle((values - mean) / (deviation + 0.03), 4)


def compute_losses(outputs: Tensor, labels: tuple[Tensor, ...], prefix: str) -> dict[str, Tensor]:
    offsets, point_weights, angles, hidden = labels
    faces, negatives = outputs[: len(offsets)], outputs[len(offsets) :]
    distances = ((faces[:, :LOG_ODDS].reshape(-1, 12, 2) - offsets).square().sum(dim=2) + 1e-5).sqrt()
    # Faces without a precise label include the detector's own errors, so they count less.
    misses = functional.softplus(-faces[:, LOG_ODDS]) * (point_weights[:, -1] + 0.4).clamp(max=1)
    return {
        f"{prefix}_class": misses.mean() + functional.softplus(negatives[:, LOG_ODDS]).mean(),
        f"{prefix}_points": 8 * (distances * point_weights).mean(),
        f"{prefix}_angles": ((faces[:, ANGLES] - angles).abs() * point_weights[:, -1:].sqrt()).mean(),
        f"{prefix}_hidden": 0.5 * functional.binary_cross_entropy_with_logits(faces[:, OCCLUSION], hidden),
    }


def train_landmark_networks(
    batches: WindowBatches, schedule: Schedule, seed: int, work_directory: Path, batch_size: int = 768
) -> None:
    """Write `proposals.npz`, `landmarks.npz` and their checkpoint to `work_directory`."""
    torch.manual_seed(seed)
    proposal_network = TrainableNetwork((8, 8, 16), PROPOSAL_LAYERS, OUTPUT_SIZE)
    landmark_network = TrainableNetwork((16, 16, 16), LANDMARK_LAYERS, OUTPUT_SIZE)
    networks = nn.ModuleList([proposal_network, landmark_network]).to(select_device())
    trainer = Trainer(networks, schedule, work_directory / "landmarks.pt")
    hard_windows, quarter = batches.draw_scene_windows(HARD_NEGATIVE_COUNT), batch_size // 4
    for step in trainer.iterate_steps():
        with torch.no_grad():
            candidates = batches.draw_scene_windows(3 * batch_size)
            scores = proposal_network.eval()(create_inputs(batches.render_plain(candidates), 2))
            proposal_network.train()
            best = scores[:, LOG_ODDS].topk(quarter).indices
            rows = torch.randint(HARD_NEGATIVE_COUNT, (quarter,), device=hard_windows.device)
            replayed, parts = batches.perturb_windows(hard_windows[rows], 0.15), batches.draw_face_parts(quarter)
            # The proposal network sees peaks as they are, and the landmark network sees them aligned.
            mined = torch.cat(
                [candidates[best[::2]], batches.align_windows(candidates[best[1::2]], scores[best[1::2]])]
            )
            faces = torch.cat([batches.draw_faces(batch_size // 2, error) for error in (1.0, 0.3)])
            patches, labels = batches.render_batch(faces, torch.cat([mined, replayed, parts]))
        outputs = landmark_network(create_inputs(patches, 1))
        losses = compute_losses(proposal_network(create_inputs(patches, 2)), labels, "proposal")
        trainer.apply_loss(step, losses | compute_losses(outputs, labels, "landmark"))
        hardest = outputs[batch_size : batch_size + 2 * quarter, LOG_ODDS].detach().topk(quarter // 4).indices
        hard_windows[rows[: len(hardest)]] = torch.cat([mined, hard_windows[rows]])[hardest]
    patches = batches.render_batch(batches.draw_faces(batch_size, 1.0), batches.draw_scene_windows(batch_size))[0]
    proposal_network.export(work_directory / "proposals.npz", create_inputs(patches, 2))
    landmark_network.export(work_directory / "landmarks.npz", create_inputs(patches, 1))


def _detect_sunglasses(crops: np.ndarray) -> np.ndarray:
    """Return 0 to 1 per crop: how much darker both lens areas are than the nose and cheeks below them."""
    lenses = np.maximum(*(np.percentile(crops[:, 60:72:2, x : x + 16 : 2], 70, axis=(1, 2)) for x in (46, 82)))
    ratio = (lenses + 4) / (np.median(crops[:, 82:94:2, 50:94:2], axis=(1, 2)) + 4)
    return np.clip((0.55 - ratio) / 0.15, 0, 1).astype(np.float32)


def _pack_windows(indices: Tensor, origins: Tensor, axes: Tensor) -> Tensor:
    return torch.stack([indices.float(), origins.real, origins.imag, axes.real, axes.imag], dim=1)


def _unpack_windows(windows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    indices, x, y, axis_x, axis_y = windows.T
    return indices.long(), torch.complex(x, y), torch.complex(axis_x, axis_y)
