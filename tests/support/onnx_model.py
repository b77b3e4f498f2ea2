"""A tiny ONNX face network: average pooling and a linear layer, fitted to images 1 to 7 of the bundled people."""

from functools import cache

import cv2
import numpy as np
from onnx import TensorProto, helper, numpy_helper, save

from eigenblock.core.faces.alignment import align_to_template
from eigenblock.core.methods import load_method
from eigenblock.core.methods.onnx_config import Thresholds, save_thresholds
from support.faces import SUBJECTS, detect_orl_face, read_orl_image

DESCRIPTOR_SIZE = 256
POOL_SIZE = 8
THRESHOLDS = {
    "strict": 0.7,
    "normal": 0.6,
    "lenient": 0.5,
    "inlier": 0.4,
    "min_margin": 0.05,
    "increase_per_decade": 0.02,
    "same_identity": 0.6,
    "runner_up_floor": 0.2,
}


def pool_face(face):
    """The reference implementation of the default input format and the pooling layer."""
    return cv2.resize(face / 127.5 - 1, None, fx=1 / POOL_SIZE, fy=1 / POOL_SIZE, interpolation=cv2.INTER_AREA).ravel()


@cache
def fit_weights():
    """Return the ridge regression from pooled faces to one random vector per subject."""
    keys = [(subject, number) for subject in SUBJECTS for number in range(1, 8)]
    faces = [align_to_template(read_orl_image(*key), detect_orl_face(*key).landmarks) for key in keys]
    inputs = np.array([pool_face(face) for face in faces])
    targets = np.random.default_rng(0).normal(size=(len(SUBJECTS), DESCRIPTOR_SIZE)).repeat(7, axis=0)
    return np.float32(np.linalg.solve(inputs.T @ inputs + 0.05 * np.eye(inputs.shape[1]), inputs.T @ targets))


def save_graph(path, nodes, input_shape, output_shape, initializers=(), output_names=("output",)):
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, input_shape)],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, output_shape) for name in output_names],
        initializers,
    )
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), path)
    return path


def write_model(path, weights=None):
    """Write the network, with an input of 1x3x112x112 and no TOML file."""
    weights = np.tile(fit_weights() if weights is None else weights, (3, 1)) / 3
    nodes = [
        helper.make_node("AveragePool", ["input"], ["pooled"], kernel_shape=[POOL_SIZE] * 2, strides=[POOL_SIZE] * 2),
        helper.make_node("Flatten", ["pooled"], ["flat"]),
        helper.make_node("Gemm", ["flat", "weights"], ["output"]),
    ]
    initializers = [numpy_helper.from_array(weights, "weights")]
    return save_graph(path, nodes, [1, 3, 112, 112], [1, DESCRIPTOR_SIZE], initializers)


def write_calibrated_model(path, **overrides):
    model_version = load_method(model=write_model(path)).embedder.model_version
    save_thresholds(path, Thresholds(**THRESHOLDS | overrides, model_version=model_version))
    return path
