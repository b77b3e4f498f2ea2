"""Rebuild the shipped paper model from LFW, with its "Unknown" thresholds. `eigenblock train` accepts any images."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator
from papers.lfw import LabeledFace, load_faces

from eigenblock.core.apidq import bands
from eigenblock.core.common.array_types import Float32Array
from eigenblock.core.methods import paper
from eigenblock.core.methods.paper import DEFAULT_PARAMETERS, PaperModel
from eigenblock.core.training import paper_model

IMPOSTOR_DISTANCE_QUANTILE = 0.01  # the fraction of impostors nearer than `impostor_distances`
GALLERY_SIZES = (1, 2, 10, 100)
TRIAL_COUNT = 50_000
# The fraction of impostors above the candidate threshold. Rarer scores are mostly one photograph under two names.
IMPOSTOR_CANDIDATE_RATE = 0.001
# Added to that threshold for strict, normal, lenient and itself: impostors under one camera score higher than in LFW.
THRESHOLD_MARGINS = (0.16, 0.10, 0.05, 0.0)


def train_model(faces: Sequence[LabeledFace], rng: Generator) -> PaperModel:
    frontal_faces = list({face.person: face for face in faces if paper_model.is_frontal(face.landmarks)}.values())
    indices = rng.permutation(len(frontal_faces))[: paper_model.MAX_FACE_COUNT]
    selected_faces = [frontal_faces[index] for index in indices]
    aligned_faces = [paper_model.align_for_template(face.image, face.landmarks) for face in selected_faces]
    eigenblocks = paper_model.fit_face_eigenblocks(aligned_faces, DEFAULT_PARAMETERS)
    template = paper_model.compute_mean_face(aligned_faces)
    return PaperModel(eigenblocks, template, *_calibrate_thresholds(frontal_faces, rng))


def _calibrate_thresholds(faces: Sequence[LabeledFace], rng: Generator) -> tuple[Float32Array, Float32Array]:
    """Return the per-band impostor distances and the thresholds, from `faces` of distinct people."""
    aligned_faces = (paper.align_for_bands(face.image, face.landmarks) for face in faces)
    filter_size = DEFAULT_PARAMETERS.filter_size
    histograms = np.array([bands.compute_band_histograms(face, filter_size).histograms for face in aligned_faces])
    rows = histograms.reshape(len(faces), -1)
    distances = np.array(
        [np.delete(bands.compute_distances(row, rows, bands.BAND_WEIGHTS), index) for index, row in enumerate(rows)]
    )
    reference_distance = np.quantile(distances, IMPOSTOR_DISTANCE_QUANTILE)
    band_distances = np.abs(histograms[1:] - histograms[:-1]).sum(axis=2).mean(axis=0)
    scores = [_sample_impostor_scores(1 - distances / reference_distance, size, rng) for size in GALLERY_SIZES]
    candidate_threshold = np.quantile(scores, 1 - IMPOSTOR_CANDIDATE_RATE, axis=1).max()
    mean_distance = bands.normalize_weights(bands.BAND_WEIGHTS) @ band_distances
    impostor_distances = band_distances * reference_distance / mean_distance
    thresholds = candidate_threshold + np.array(THRESHOLD_MARGINS)
    return impostor_distances.astype(np.float32), thresholds.astype(np.float32)


def _sample_impostor_scores(similarities: Float32Array, gallery_size: int, rng: Generator) -> list[float]:
    """Return the best score of `TRIAL_COUNT` random impostors, each against a random gallery of other people."""
    impostor_count, other_count = similarities.shape
    impostors = rng.integers(impostor_count, size=(TRIAL_COUNT, 1))
    galleries = (rng.integers(other_count, size=(TRIAL_COUNT, 1)) + np.arange(gallery_size)) % other_count
    return [float(paper.normalize_scores(row)[0]) for row in -np.sort(-similarities[impostors, galleries], axis=1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="contains lfw/ and lfw_landmarks.csv")
    parser.add_argument("--out", type=Path, default=paper.MODEL_PATH)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not (options.directory / "lfw_landmarks.csv").is_file():
        parser.error(f"{options.directory} has no lfw_landmarks.csv; for other images, run `eigenblock train`")
    model = train_model(load_faces(options.directory), np.random.default_rng(options.seed))
    model.save(options.out)
    print(f"Wrote {options.out}; thresholds {model.thresholds.round(3)}, distances {model.impostor_distances.round(3)}")


if __name__ == "__main__":
    main()
