"""Section III of the RD-APIDQ paper: ORL, and the London set as a substitute for FERET's FB task."""

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np

from eigenblock.core.apidq import bands
from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.methods.paper import DEFAULT_PARAMETERS, align_for_bands
from papers.baselines import compute_polar_histogram
from papers.dataset import DatasetImage
from papers.tables import Table, format_rate

FILTER_SIZES = (1, 3, 5, 7)


def run_orl_experiment(images: Sequence[DatasetImage]) -> Table:
    """Compare rectangular and polar quantization at each of `FILTER_SIZES`."""
    person_count, rows = images[-1].person_index + 1, []
    for size in FILTER_SIZES:
        rectangular = np.array([_compute_global_histogram(image.gray, size) for image in images])
        polar = np.array([compute_polar_histogram(cv2.blur(image.gray, (size, size))) for image in images])
        rates = [
            compute_mean_rank1(histograms.reshape(person_count, -1, histograms.shape[1]))
            for histograms in (rectangular, polar)
        ]
        rows.append([f"{size} x {size}", *(f"{rate:.1%}" for rate in rates)])
    return "APIDQ on ORL: whole images, every split into halves", ["Filter", "Rectangular", "Polar"], rows


def run_london_experiment(images: Sequence[DatasetImage]) -> Table:
    """Compare one global histogram with five bands. An undetected face counts as an error."""
    faces = {image: align_for_bands(image.gray, image.landmarks) for image in images if image.landmarks is not None}
    enrolled, probes = ([image for image in faces if image.name == name] for name in ("neutral", "smiling"))
    size, rows = DEFAULT_PARAMETERS.filter_size, []
    whole = {image: _compute_global_histogram(face, size) for image, face in faces.items()}
    banded = {image: bands.compute_band_histograms(face, size).histograms.ravel() for image, face in faces.items()}
    for name, histograms, weights in ("Whole face", whole, (1.0,)), ("Five bands", banded, bands.BAND_WEIGHTS):
        gallery = np.array([histograms[image] for image in enrolled])
        matches = [enrolled[bands.compute_distances(histograms[probe], gallery, weights).argmin()] for probe in probes]
        correct_count = sum(a.person_index == b.person_index for a, b in zip(probes, matches, strict=True))
        rows.append([name, format_rate(correct_count, images[-1].person_index + 1)])
    return "APIDQ on London: neutral gallery, smiling probes", ["Regions", "Rank 1"], rows


def compute_mean_rank1(histograms: Float32Array) -> float:
    """Return the rank-1 rate of `histograms`, (people, images, bins), averaged over all gallery/probe half splits."""
    person_count, image_count, bin_count = histograms.shape
    rows = histograms.reshape(-1, bin_count)
    distances = np.array([bands.compute_distances(row, rows, (1.0,)) for row in rows])
    distances = distances.reshape(person_count, image_count, person_count, image_count)
    rates = []
    for enrolled in combinations(range(image_count), image_count // 2):
        predictions = np.delete(distances, enrolled, axis=1)[..., enrolled].min(axis=3).argmin(axis=2)
        rates.append(np.mean(predictions == np.arange(person_count)[:, None]))
    return float(np.mean(rates))


def _compute_global_histogram(face: UInt8Array, filter_size: int) -> Float32Array:
    return bands.compute_band_histograms(face, filter_size, np.array([(0, 0, *face.shape[::-1])])).histograms[0]
