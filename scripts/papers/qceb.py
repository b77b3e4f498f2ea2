"""Section 7 of the QCEB paper, on Yale: one template per person, cropped from their `normal` image."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from eigenblock.core.common.array_types import UInt8Array
from eigenblock.core.faces.geometry import SimilarityTransform
from eigenblock.core.methods.paper import PaperMethod
from papers import baselines
from papers.baselines import FullBlockMatcher, Matcher, SelectiveMatcher
from papers.dataset import DatasetImage
from papers.tables import Table, format_rate

type Gate = tuple[float, float, float]  # the template's width, and extent above and below the eyes, in eye distances

HEAD_GATE, INNER_FACE_GATE = (2.6, 1.5, 2.0), (2.2, 0.85, 1.85)
MAX_LOCALIZATION_ERROR = 0.25  # eye distances
RAW_SIGMA, NORMALIZED_SIGMA = 100.0, 0.6  # the best of a few values tried on this set, which favors the baselines


class YaleExperiment:
    def __init__(self, images: Sequence[DatasetImage], gate: Gate, rng: Generator) -> None:
        self.gate = gate
        self.transforms = {
            image: SimilarityTransform.from_eyes(image.landmarks) for image in images if image.landmarks is not None
        }
        self.eye_distance = statistics.median(transform.eye_distance for transform in self.transforms.values())
        self.references = [image for image in images if image.name == "normal"]
        self.probes = [image for image in images if image.name != "normal"]
        self.templates = [image.gray[self.get_gate_slices(image)].copy() for image in self.references]
        self.occluded_probes = [self._occlude_third(image, rng) for image in self.probes]

    def get_gate_slices(self, image: DatasetImage) -> tuple[slice, slice]:
        """Return the gate's rows and columns, of one size for all. An undetected face uses its reference's position."""
        origin = self.transforms.get(image, self.transforms[self.references[image.person_index]]).origin
        width, above, below = (round(extent * self.eye_distance) for extent in self.gate)
        top = min(max(round(origin.imag) - above, 0), image.gray.shape[0] - above - below)
        left = min(max(round(origin.real) - width // 2, 0), image.gray.shape[1] - width)
        return slice(top, top + above + below), slice(left, left + width)

    def count_misclassified(self, matcher: Matcher, images: Sequence[UInt8Array]) -> int:
        """Count the errors on `images`, which correspond to `probes`."""
        people = range(len(self.templates))
        predictions = [
            max(people, key=partial(matcher.match_template, matcher.extract_features(image))) for image in images
        ]
        return sum(person != probe.person_index for person, probe in zip(predictions, self.probes, strict=True))

    def measure_error_rates(self, matcher: Matcher) -> list[str]:
        """Return the misclassification rates on whole and on occluded probes."""
        probe_sets = [probe.gray for probe in self.probes], self.occluded_probes
        return [format_rate(self.count_misclassified(matcher, images), len(images)) for images in probe_sets]

    def measure_localization_rates(self, matcher: SelectiveMatcher) -> list[str]:
        """Return how often a template localizes the face, in images of the same person and of other people."""
        hits_by_same_person: dict[bool, list[bool]] = {True: [], False: []}
        for probe in (probe for probe in self.probes if probe in self.transforms):
            blocks, expected = matcher.extract_features(probe.gray), self.transforms[probe]
            for reference in self.references:
                detection = matcher.detect_template(blocks, reference.person_index, threshold=0)
                rows, columns = self.get_gate_slices(reference)
                shift = complex(*detection.get_translation(detection.peaks[0])) - complex(columns.start, rows.start)
                error = abs(self.transforms[reference].center + shift - expected.center)
                is_hit = error <= MAX_LOCALIZATION_ERROR * expected.eye_distance
                hits_by_same_person[reference.person_index == probe.person_index].append(is_hit)
        return [format_rate(sum(hits), len(hits)) for hits in hits_by_same_person.values()]

    def _occlude_third(self, image: DatasetImage, rng: Generator) -> UInt8Array:
        """Return a copy with the top, bottom, left or right third of the gate set to black."""
        occluded = image.gray.copy()
        face = np.rot90(occluded[self.get_gate_slices(image)], int(rng.integers(4)))
        face[: len(face) // 3] = 0
        return occluded


def run_yale_experiments(images: Sequence[DatasetImage], method: PaperMethod, rng: Generator) -> Iterator[Table]:
    head, inner_face = YaleExperiment(images, HEAD_GATE, rng), YaleExperiment(images, INNER_FACE_GATE, rng)
    selective, feature_count = SelectiveMatcher(head.templates, method), method.parameters.features
    gates = {"Head": (head, selective), "Inner face": (inner_face, SelectiveMatcher(inner_face.templates, method))}
    rows = [
        [name, *experiment.measure_localization_rates(matcher), *experiment.measure_error_rates(matcher)]
        for name, (experiment, matcher) in gates.items()
    ]
    headers = ["Template", "Localized, same person", "Localized, others", "Misclassified, whole", "A third occluded"]
    yield "QCEB on Yale, by template extent", headers, rows

    create_matcher = partial(FullBlockMatcher, head.templates)
    matchers: dict[str, Matcher] = {
        "1. Eigenfaces": baselines.EigenfaceMatcher(head.templates),
        "2. Zigzag DCT": create_matcher(baselines.create_zigzag_extractor(feature_count), RAW_SIGMA),
        "3. Block PCA": create_matcher(baselines.fit_pca_extractor(head.templates, feature_count), RAW_SIGMA),
        "4. Normalized zigzag DCT": create_matcher(
            baselines.create_normalized_zigzag_extractor(feature_count), NORMALIZED_SIGMA
        ),
        "5. QCEB, selective": selective,
    }
    rows = [[name, *head.measure_error_rates(matcher)] for name, matcher in matchers.items()]
    yield "Misclassified with head templates (Fig. 8)", ["Method", "Whole", "A third occluded"], rows

    samples = [[_measure_stage_ms(matcher, probe) for matcher in matchers.values()] for probe in head.probes]
    times = np.median(samples, axis=0)
    rows = [[name, f"{a:.2f}", f"{b:.2f}"] for name, (a, b) in zip(matchers, times, strict=True)]
    yield "Median CPU milliseconds (Fig. 9)", ["Method", "Features of one image", "Matching one template"], rows

    detections = [
        selective.detect_template(selective.extract_features(probe.gray), probe.person_index) for probe in head.probes
    ]
    selective_count = sum(detection.comparison_count for detection in detections)
    full_count = sum(detection.full_comparison_count for detection in detections)
    rows = [
        ["Comparisons", f"{full_count / selective_count:.1f}x"],
        ["Time, against method 4", f"{times[3, 1] / times[4, 1]:.1f}x"],
    ]
    yield "The saving of selective over full block matching", ["In", "Saving"], rows


def _measure_stage_ms(matcher: Matcher, probe: DatasetImage) -> tuple[float, float]:
    """Return the CPU milliseconds of feature extraction and of matching one template."""
    features = matcher.extract_features(probe.gray)
    extraction_ms = _measure_cpu_ms(partial(matcher.extract_features, probe.gray))
    return extraction_ms, _measure_cpu_ms(partial(matcher.match_template, features, probe.person_index))


def _measure_cpu_ms(function: Callable[[], object]) -> float:
    start = time.process_time()
    function()
    return 1000 * (time.process_time() - start)
