"""Train the learned method's models from directories of unlabelled face photographs.

Every stage writes to --work, and a repeated command resumes. docs/models.md describes the stages and their files.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import torch
from training import tile_features
from training.corpus import Corpus
from training.embedder import FACE_CORNER, train_embedder
from training.labelling import FaceLabeller, label_directories
from training.landmarks import WindowBatches, train_landmark_networks
from training.negatives import load_scenes
from training.network import Schedule, select_device
from training.pupils import train_pupil_network
from training.votes import find_false_peaks, train_vote_detector

from eigenblock.core.apidq import tiles
from eigenblock.core.faces import geometry
from eigenblock.core.qceb.vote_detector import VoteDetector

STAGES = ("labels", "votes", "landmarks", "embedder")
NEGATIVE_IMAGE_COUNT = 30_000


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "faces",
        type=Path,
        nargs="+",
        help="directories of photographs, each with one main face; the first should be the most diverse",
    )
    parser.add_argument("--scenes", type=Path, required=True, help="a directory of images without faces")
    parser.add_argument("--yunet", type=Path, required=True, help="YuNet's ONNX file")
    parser.add_argument("--mesh", type=Path, required=True, help="MediaPipe's face_landmark.tflite")
    parser.add_argument("--iris", type=Path, required=True, help="MediaPipe's iris_landmark.tflite")
    parser.add_argument("--teacher", type=Path, required=True, help="the ONNX face network to distill")
    parser.add_argument("--work", type=Path, required=True, help="the directory for the corpus, checkpoints and models")
    parser.add_argument("--only", choices=STAGES, nargs="+", default=STAGES)
    parser.add_argument("--steps", type=int, default=20_000, help="per network, counting those of earlier runs")
    parser.add_argument(
        "--minutes", type=float, default=float("inf"), help="end a network's run sooner, fully annealed"
    )
    parser.add_argument("--batch", type=int, default=128, help="faces per step; use 1024 on a GPU")
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


def check_tile_features(corpus: Corpus) -> None:
    """Exit if training and the product would give the embedding network different inputs."""
    x, y = int(FACE_CORNER.real), int(FACE_CORNER.imag)
    faces = corpus.crops[:8, y : y + tiles.FACE_HEIGHT, x : x + tiles.FACE_WIDTH]
    actual = tile_features.compute_tile_features(torch.from_numpy(faces)[:, None].float()).permute(0, 2, 3, 1)
    error = np.abs(actual.numpy() - [tiles.compute_tile_features(face) for face in faces]).mean()
    if error > 1e-4:
        raise SystemExit(f"The two implementations of the tile features differ by {error:.2g} on average")


def main() -> None:
    arguments = parse_arguments()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    work_directory, seed, schedule = arguments.work, arguments.seed, Schedule(arguments.steps, arguments.minutes)
    if "labels" in arguments.only:
        labeller = FaceLabeller(arguments.yunet, arguments.mesh, arguments.iris)
        label_directories(arguments.faces, labeller, work_directory / "corpus")
    corpus, scenes = (
        Corpus.load(work_directory / "corpus", held_out=False),
        load_scenes(arguments.scenes, held_out=False),
    )
    votes_path = work_directory / "votes.npz"
    if "votes" in arguments.only and not votes_path.exists():
        train_vote_detector(corpus, scenes, seed).save(votes_path)
    if "landmarks" in arguments.only:
        negatives = find_false_peaks(
            VoteDetector.load(votes_path), scenes, min(NEGATIVE_IMAGE_COUNT, len(corpus)), seed
        )
        shape_arrays = {
            "mean_shape": geometry.as_complex(geometry.MEAN_SHAPE),
            "fit_matrix": geometry.TRANSFORM_FIT_MATRIX,
            "mirrored_indices": np.array(geometry.MIRRORED_INDICES),
        }
        batches = WindowBatches(corpus, *negatives, shape_arrays, seed, select_device())
        train_landmark_networks(batches, schedule, seed, work_directory, arguments.batch)
        train_pupil_network(corpus, schedule, seed, work_directory)
    if "embedder" in arguments.only:
        check_tile_features(corpus)
        cohort_indices = np.flatnonzero(np.strings.startswith(corpus.names, f"{arguments.faces[0].name}/"))
        train_embedder(corpus, cohort_indices, arguments.teacher, schedule, seed, work_directory, arguments.batch)


if __name__ == "__main__":
    main()
