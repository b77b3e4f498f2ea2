"""Runs an ONNX face network through OpenCV's `dnn`."""

import hashlib
from pathlib import Path

import cv2
import numpy as np

from eigenblock.core.common.array_types import Float32Array, UInt8Array
from eigenblock.core.faces.alignment import align_to_template
from eigenblock.core.matching.cosine import normalize_vectors
from eigenblock.core.methods.onnx_config import InputFormat, ModelError, get_config_path

TEMPLATE_SIZE = 112  # pixels
MAX_MODEL_BYTES = 2**31 - 1  # the limit of the protobuf format
MAX_DESCRIPTOR_SIZE = 8192


class FaceNetwork:
    """Thread-safe. The constructor runs the network once, and raises `ModelError` if that fails."""

    def __init__(self, path: Path, input_format: InputFormat) -> None:
        self._input_format = input_format
        self._model_bytes = _read_model(path)
        self._idle_networks: list[cv2.dnn.Net] = []  # a Net serves one thread at a time
        digest = hashlib.sha256(self._model_bytes)
        digest.update(input_format.model_dump_json().encode())
        # Increment the number whenever the alignment or the preprocessing changes.
        self.model_version = f"onnx-1-{digest.hexdigest()[:16]}"
        try:
            outputs = self._run_network(np.tile(np.arange(TEMPLATE_SIZE, dtype=np.uint8), (TEMPLATE_SIZE, 1)))
        except cv2.error as error:
            raise ModelError(
                f"{path} is not an ONNX network that OpenCV can run with the [input] of {get_config_path(path).name} "
                f"({input_format}): {' '.join(error.err.split())[:200]}"
            ) from None
        if len(outputs) != 1:
            raise ModelError(f"{path} is not a face network: it has {len(outputs)} non-scalar outputs, not one.")
        (output,) = outputs
        if output.squeeze().ndim != 1 or output.size > MAX_DESCRIPTOR_SIZE:
            raise ModelError(
                f"{path} is not a face network: its output has shape {output.shape}, "
                f"not one vector of at most {MAX_DESCRIPTOR_SIZE} values."
            )
        self.descriptor_size = output.size

    def embed_face(self, face: UInt8Array) -> Float32Array:
        """Return the unit descriptor of a face from `align_face`, or zeros if the output is not finite."""
        output = self._run_network(face)[0].ravel()
        return normalize_vectors(output) if np.isfinite(output).all() else np.zeros_like(output)

    @staticmethod
    def align_face(image: UInt8Array, landmarks: Float32Array) -> UInt8Array:
        """Return the gray face, (TEMPLATE_SIZE, TEMPLATE_SIZE), on the five-point template of ArcFace."""
        return align_to_template(image, landmarks, TEMPLATE_SIZE, TEMPLATE_SIZE)

    def _run_network(self, face: UInt8Array) -> list[Float32Array]:
        """Return the outputs other than scalars, such as the norm that some networks add."""
        input_format = self._input_format
        resized = cv2.resize(face, (input_format.size, input_format.size))
        pixels = np.repeat(resized[None, :, :, None], input_format.channels, axis=3)
        tensor = (pixels - np.array(input_format.mean, np.float32)) / np.array(input_format.std, np.float32)
        if input_format.layout == "nchw":
            tensor = tensor.transpose(0, 3, 1, 2)
        try:
            network = self._idle_networks.pop()
        except IndexError:
            network = cv2.dnn.readNetFromONNX(np.frombuffer(self._model_bytes, np.uint8))
        network.setInput(np.ascontiguousarray(tensor))
        outputs = [np.array(output, np.float32) for output in network.forward(network.getUnconnectedOutLayersNames())]
        self._idle_networks.append(network)
        return [output for output in outputs if output.size > 1]


def _read_model(path: Path) -> bytes:
    try:
        if path.is_file() and 0 < path.stat().st_size <= MAX_MODEL_BYTES:
            return path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from None
    cause = "is not a file of 1 byte to 2 GiB" if path.exists() else "does not exist"
    raise ModelError(f"The model {path} {cause}.")
