"""Measure impostor rates per group on the FairFace people that training holds out, to set the match thresholds.

Each random gallery has one image each of people from one group, and the group's other people are the impostors.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
from training.corpus import Corpus

from eigenblock.app.cli.output import format_table, print_line, print_lines
from eigenblock.core.frames import Frame
from eigenblock.core.matching.decision import Reason
from eigenblock.core.matching.snapshot import GallerySnapshot
from eigenblock.core.matching.strictness import Strictness
from eigenblock.core.methods.onnx_config import InputFormat
from eigenblock.core.methods.onnx_network import FaceNetwork
from eigenblock.core.pipeline import Pipeline
from eigenblock.core.results import Face

GALLERY_SIZES = (1, 10, 100)
GALLERY_COUNT = 60  # per group and size
MAX_IMPOSTOR_RATE = 0.005
SAME_PERSON_COSINE = 0.5  # of the teacher; FairFace has no identities, and shows some people more than once


def read_faces_by_group(
    pipeline: Pipeline, teacher: FaceNetwork, corpus: Corpus, groups: dict[str, str]
) -> dict[str, list[Face]]:
    """Return the usable faces whose corpus names are in `groups`, without repeated people."""
    faces_by_group, embeddings = defaultdict(list), np.zeros((0, teacher.descriptor_size), np.float32)
    for crop, name in zip(corpus.crops, corpus.names, strict=True):
        faces = pipeline.process(Frame.of_still(crop)).faces if name in groups else ()
        if faces and not faces[0].quality.issue:
            embedding = teacher.embed_face(teacher.align_face(crop, faces[0].landmarks))
            if (embeddings @ embedding < SAME_PERSON_COSINE).all():
                faces_by_group[groups[name]].append(faces[0])
                embeddings = np.vstack([embeddings, embedding])
    return dict(sorted(faces_by_group.items()))


def sample_impostor_scores(pipeline: Pipeline, faces: list[Face], gallery_size: int) -> np.ndarray:
    """Return each trial's best score, or -1 if the decision is ambiguous and so names nobody at any threshold."""
    method, rng, scores = pipeline.method, np.random.default_rng(0), []
    for _ in range(GALLERY_COUNT):
        descriptors = rng.permutation([face.descriptor for face in faces])
        people = [(str(index), "", [descriptor]) for index, descriptor in enumerate(descriptors[:gallery_size])]
        snapshot = GallerySnapshot.from_people(method.embedder.model_version, people)
        for descriptor in descriptors[gallery_size:]:
            decision = method.identify(descriptor, snapshot)
            scores.append(-1 if decision.reason is Reason.AMBIGUOUS else decision.candidates[0].score)
    return np.array(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the corpus directory that train.py wrote")
    parser.add_argument("labels", type=Path, help="FairFace's fairface_label_train.csv")
    parser.add_argument("--set", default="fairface", help="the name of FairFace's directory among train.py's inputs")
    parser.add_argument("--teacher", type=Path, required=True, help="the ONNX face network that finds repeated people")
    arguments = parser.parse_args()
    with arguments.labels.open(newline="") as file:
        groups = {f"{arguments.set}/{Path(row['file']).name}": row["race"] for row in csv.DictReader(file)}
    teacher, corpus = FaceNetwork(arguments.teacher, InputFormat()), Corpus.load(arguments.corpus, held_out=True)
    pipeline, rows, required_thresholds = Pipeline(), [], []
    threshold = pipeline.method.policy.thresholds[Strictness.NORMAL]
    for group, faces in read_faces_by_group(pipeline, teacher, corpus, groups).items():
        scores_by_size = [sample_impostor_scores(pipeline, faces, size) for size in GALLERY_SIZES]
        rows.append([group, len(faces), *(f"{100 * np.mean(scores >= threshold):.2f}" for scores in scores_by_size)])
        required_thresholds += [np.quantile(scores, 1 - MAX_IMPOSTOR_RATE) for scores in scores_by_size]
    headers = "Group", "people", *(f"% named, {size} enrolled" for size in GALLERY_SIZES)
    print_lines(format_table(headers, rows, right_aligned=headers[1:]))
    print_line(f"The threshold is {threshold}; a rate of {MAX_IMPOSTOR_RATE:.1%} needs {max(required_thresholds):.3f}.")


if __name__ == "__main__":
    main()
