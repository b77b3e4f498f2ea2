"""Learns the vote tables: logistic regression on code words, with rounds of hard negatives."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import torch
from numpy.random import Generator

from eigenblock.core.common.array_types import Float32Array, Int64Array, UInt8Array, UInt16Array
from eigenblock.core.faces.alignment import resample_image
from eigenblock.core.faces.geometry import SimilarityTransform, as_points
from eigenblock.core.numeric.jit import jit_compile
from eigenblock.core.numeric.pyramid import Pyramid, build_single_level_pyramid
from eigenblock.core.qceb.blocks import compute_block_features, fit_eigenblocks
from eigenblock.core.qceb.codebook import Codebook
from eigenblock.core.qceb.eigenblocks import EigenBlocks
from eigenblock.core.qceb.vote_detector import BLOCK_SETTINGS, EYE_DISTANCE, SCALE_STEP, WINDOW_SIZE, VoteDetector
from eigenblock.core.qceb.vote_table import BORDER_PADDING, VIEWS, WINDOW_BLOCKS, FaceView, VoteTable
from training import coverings
from training.augmentation import Sampler, SceneAugmenter, simulate_camera
from training.corpus import Corpus
from training.negatives import create_negative

FEATURE_COUNT = 4
FACES_PER_KIND = 24_000  # frontal, turned and masked; each gives several windows
TURNED_YAW_DEGREES = 27
MINING_IMAGE_COUNTS = (300, 1500, 3000, 6000)
PEAKS_PER_FRAME = 12  # false peaks in 320x240 pixels of clutter, which the proposal network must reject
COVERING_WEIGHTS: coverings.CoveringWeights = {
    coverings.draw_glasses: 6,
    coverings.draw_sunglasses: 4,
    coverings.draw_cap: 2,
    coverings.draw_fringe: 2,
    coverings.draw_beard: 3,
    coverings.draw_headscarf: 3,
    coverings.draw_backlight: 2,
    coverings.draw_occluder: 9,
}
MASK_WEIGHTS: coverings.CoveringWeights = {coverings.draw_mask: 4, coverings.draw_beard: 1}

log = logging.getLogger(__name__)

type _Face = tuple[UInt8Array, SimilarityTransform]


def train_vote_detector(corpus: Corpus, scenes: Sequence[UInt8Array], seed: int) -> VoteDetector:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    windows = _cut_view_windows(corpus, seed, rng)
    sample = _stack_windows(windows[1][rng.choice(len(windows[1]), 4000)])
    eigenblocks = fit_eigenblocks([sample], BLOCK_SETTINGS, FEATURE_COUNT)
    blocks = compute_block_features(sample, BLOCK_SETTINGS, eigenblocks).get_level(0)
    contrast = float(np.median(blocks.energy / (blocks.coefficients[0] + 1)))
    codebook = Codebook(contrast, FEATURE_COUNT, BLOCK_SETTINGS.rules.unreliable_class)
    positives = [_clear_borders(_encode_windows(stack, eigenblocks, codebook), rng) for stack in windows]

    noise = rng.integers(-9, 10, (len(codebook), WINDOW_BLOCKS, WINDOW_BLOCKS, len(VIEWS))).astype(np.int8)
    detector = VoteDetector(eigenblocks, codebook, VoteTable(noise, 1.0, np.zeros(len(VIEWS), np.float32)), -1000.0)
    negatives = np.zeros((0, WINDOW_BLOCKS**2), np.uint16)
    for count in MINING_IMAGE_COUNTS:
        negatives = np.concatenate(
            [negatives, _mine_false_peaks(detector, _iterate_clutter(corpus, scenes, count, rng))[0]]
        )
        log.info("votes: fitting to %d faces per view and %d negatives", len(positives[0]), len(negatives))
        detector = VoteDetector(eigenblocks, codebook, _fit_table(positives, negatives, len(codebook), rng), -3.5)
    _, scores, pixel_count = _mine_false_peaks(detector, _iterate_clutter(corpus, scenes, 1000, rng))
    threshold = np.sort(scores)[::-1][: PEAKS_PER_FRAME * pixel_count // (320 * 240)][-1]
    return VoteDetector(eigenblocks, codebook, detector.table, float(threshold))


def find_false_peaks(
    detector: VoteDetector, scenes: Sequence[UInt8Array], count: int, seed: int
) -> tuple[UInt8Array, Float32Array]:
    """Return `count` images without faces, and their peaks as rows of image index, origin x and y, and axis x and y."""
    rng, lenient_detector = np.random.default_rng(seed), replace(detector, threshold=detector.threshold - 1)
    images = np.array([create_negative(scenes, rng) for _ in range(count)])
    rows = [
        (index, origin.real, origin.imag, axis.real, axis.imag)
        for index, image in enumerate(images)
        for peak in lenient_detector.detect_faces(detector.compute_block_features(image)).peaks
        for origin, axis in [peak.get_transform()]
    ]
    return images, np.array(rows, np.float32)


def _cut_view_windows(corpus: Corpus, seed: int, rng: Generator) -> list[UInt8Array]:
    """Return the positive windows of each of VIEWS. Turned faces are mirrored to look to the right."""
    yaws, device = corpus.angles[:, 0], torch.device("cpu")
    is_turned = np.abs(yaws) > TURNED_YAW_DEGREES
    augmenter, mask_augmenter = (
        SceneAugmenter(COVERING_WEIGHTS, seed, device),
        SceneAugmenter(MASK_WEIGHTS, seed, device),
    )
    count = min(FACES_PER_KIND, len(corpus))
    frontal, turned, masked = (
        list(_augment_faces(corpus, rng.choice(np.flatnonzero(is_selected), count), scene_augmenter, probability))
        for is_selected, scene_augmenter, probability in (
            (~is_turned, augmenter, 0.35),
            (is_turned, augmenter, 0.15),
            (np.abs(yaws) < 40, mask_augmenter, 1.0),
        )
    )

    def cut_windows(view: FaceView) -> UInt8Array:
        faces, roll_range = (masked, 17) if view.is_masked else (turned, 20) if view.yaw_sign else (frontal, 12)
        is_mirrored = [view.yaw_sign < 0] * 4 if view.yaw_sign else [False, True] * 2
        rolls = view.roll_degrees + rng.uniform(-roll_range, roll_range, (len(faces), 4))
        return np.array(
            [
                _cut_window(face, -roll, rng)[:, ::-1] if mirror else _cut_window(face, roll, rng)
                for face, face_rolls in zip(faces, rolls, strict=True)
                for roll, mirror in zip(face_rolls, is_mirrored, strict=True)
            ]
        )

    return [cut_windows(view) for view in VIEWS]


def _augment_faces(corpus: Corpus, rows: Int64Array, augmenter: SceneAugmenter, probability: float) -> Iterator[_Face]:
    """Yield faces at half the crop's size, which is about that of the detection window."""
    for batch in np.array_split(rows, len(rows) // 32 + 1):
        is_mirrored = corpus.angles[batch, 0] < 0
        crops = np.where(is_mirrored[:, None, None], corpus.crops[batch, :, ::-1], corpus.crops[batch])
        images = torch.from_numpy(crops)[:, None].float()
        sampler = Sampler(images)
        images = augmenter.relight(augmenter.add_coverings(images, sampler, probability)[0], sampler)
        images = simulate_camera(torch.nn.functional.avg_pool2d(images, 2), sampler, 0.05)
        for image, landmarks, mirror in zip(
            images[:, 0].byte().numpy(), corpus.landmarks[batch], is_mirrored, strict=True
        ):
            origin, axis = SimilarityTransform.from_landmarks(as_points((landmarks - (0.5 + 0.5j)) / 2))
            if mirror:
                origin, axis = len(image) - 1 - origin.conjugate(), axis.conjugate()
            yield image, SimilarityTransform(origin, axis)


def _cut_window(face: _Face, roll_degrees: float, rng: Generator) -> UInt8Array:
    """Displace the face in position and size as far as the nearest cell of A(m,n) may be."""
    image, transform = face
    step = complex(
        transform.axis / EYE_DISTANCE * SCALE_STEP ** rng.uniform(-0.5, 0.5) * np.exp(-1j * np.radians(roll_degrees))
    )
    center = complex(*((WINDOW_SIZE - 1) / 2 + BLOCK_SETTINGS.step * rng.uniform(-0.5, 0.5, 2)))
    return resample_image(image, transform.center - step * center, step, WINDOW_SIZE, WINDOW_SIZE)


def _stack_windows(windows: UInt8Array) -> Pyramid:
    return build_single_level_pyramid(windows.reshape(-1, WINDOW_SIZE))


def _encode_windows(windows: UInt8Array, eigenblocks: EigenBlocks, codebook: Codebook) -> UInt16Array:
    parts = []
    for start in range(0, len(windows), 500):
        blocks = compute_block_features(_stack_windows(windows[start : start + 500]), BLOCK_SETTINGS, eigenblocks)
        codes = codebook.encode_blocks(blocks).reshape(-1, WINDOW_BLOCKS + 1, WINDOW_BLOCKS + 1)
        parts.append(codes[:, :WINDOW_BLOCKS, :WINDOW_BLOCKS])
    return np.concatenate(parts)


def _clear_borders(codes: UInt16Array, rng: Generator) -> UInt16Array:
    """Remove the votes of blocks that would lie beyond the frame, for some of the faces."""
    for side in range(4):
        for depth in range(1, BORDER_PADDING + 1):
            np.rot90(codes, side, (1, 2))[rng.random(len(codes)) < 0.025, :depth] = 0
    return codes.reshape(len(codes), -1)


def _iterate_clutter(
    corpus: Corpus, scenes: Sequence[UInt8Array], count: int, rng: Generator
) -> Iterator[tuple[UInt8Array, float]]:
    """Yield images, each with the eye distance from which a peak may be a real face.

    Enlarged faces supply hair, clothes, and eyes or mouths that resemble a small face.
    """
    for _ in range(count):
        if rng.random() < 0.6:
            yield create_negative(scenes, rng, 240), np.inf
        else:
            zoom = rng.uniform(1.4, 2.4)
            crop = cv2.resize(corpus.crops[rng.integers(len(corpus))], None, fx=zoom, fy=zoom)
            yield (np.ascontiguousarray(crop[::-1]), np.inf) if rng.random() < 0.2 else (crop, 18 * zoom)


def _mine_false_peaks(
    detector: VoteDetector, images: Iterator[tuple[UInt8Array, float]]
) -> tuple[UInt16Array, list[float], int]:
    """Return the codes and scores of the false peaks, and the number of pixels searched."""
    windows, scores, pixel_count = [], [], 0
    for image, max_eye_distance in images:
        result = detector.detect_faces(detector.compute_block_features(image))
        levels = [np.pad(result.get_level_codes(level), BORDER_PADDING) for level in range(len(result.blocks.pyramid))]
        pixel_count += image.size
        for peak in result.peaks[:300]:
            if peak.eye_distance < max_eye_distance:
                window = levels[peak.level][
                    peak.row : peak.row + WINDOW_BLOCKS, peak.column : peak.column + WINDOW_BLOCKS
                ]
                windows.append(window.ravel())
                scores.append(peak.score)
    return np.array(windows), scores, pixel_count


def _fit_table(positives: list[UInt16Array], negatives: UInt16Array, code_count: int, rng: Generator) -> VoteTable:
    weights = np.zeros((len(VIEWS), WINDOW_BLOCKS**2, code_count), np.float32)
    priors = np.zeros(len(VIEWS), np.float32)
    for view, faces in enumerate(positives):
        codes = np.concatenate([faces, negatives])
        for rate in (0.01, 0.01, 0.005, 0.003, 0.001):
            _run_epoch(weights[view], priors[view : view + 1], codes, len(faces), rng.permutation(len(codes)), rate)
    weight_scale = float(np.abs(weights).max() / 127)
    table = np.round(weights.transpose(2, 1, 0) / weight_scale).astype(np.int8)
    return VoteTable(table.reshape(code_count, WINDOW_BLOCKS, WINDOW_BLOCKS, len(VIEWS)), weight_scale, priors)


@jit_compile
def _run_epoch(
    weights: Float32Array, prior: Float32Array, codes: UInt16Array, face_count: int, order: Int64Array, rate: float
) -> None:
    """One pass of stochastic gradient descent; the first `face_count` rows are faces. Code 0 never votes."""
    for sample in order:
        score = prior[0]
        for position, code in enumerate(codes[sample]):
            score += weights[position, code]
        change = rate * ((sample < face_count) - 1 / (1 + np.exp(-score)))
        prior[0] += change
        for position, code in enumerate(codes[sample]):
            if code:
                weights[position, code] += change
