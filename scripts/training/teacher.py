"""Runs an ONNX face network in PyTorch, so that it can label augmented batches on the training device."""

from pathlib import Path

import onnx
import torch
from torch import Tensor
from torch.nn import functional

from training.corpus import TEACHER_OFFSET, TEACHER_SIZE


class Teacher:
    """Supports the operators of MobileFaceNet-like networks that take RGB as (x - 127.5) / 127.5."""

    def __init__(self, path: Path, device: torch.device) -> None:
        graph = onnx.load(path).graph
        self._dtype = torch.float16 if device.type == "cuda" else torch.float32
        self._input_name, self._output_name = graph.input[0].name, graph.output[0].name
        self._constants = {
            constant.name: torch.tensor(onnx.numpy_helper.to_array(constant)).to(device, self._dtype)
            for constant in graph.initializer
        }
        self._nodes = [
            (
                node.op_type,
                list(node.input),
                node.output[0],
                {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute},
            )
            for node in graph.node
        ]

    def compute_outputs(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For (n, 1, size, size) gray crops, return unit embeddings and the last maps of 14x14 and 7x7 cells."""
        x, y = int(TEACHER_OFFSET.real), int(TEACHER_OFFSET.imag)
        faces = (
            (crops[..., y : y + TEACHER_SIZE, x : x + TEACHER_SIZE] / 127.5 - 1).to(self._dtype).expand(-1, 3, -1, -1)
        )
        values = self._constants | {self._input_name: faces.contiguous(memory_format=torch.channels_last)}
        for operator, input_names, output_name, attributes in self._nodes:
            inputs = [values[name] for name in input_names]
            match operator:
                case "Conv":
                    options = {"stride": attributes["strides"], "padding": attributes["pads"][:2]}
                    values[output_name] = functional.conv2d(*inputs, groups=attributes["group"], **options)
                case "PRelu":
                    values[output_name] = functional.prelu(inputs[0], inputs[1].flatten())
                case "Add":
                    values[output_name] = inputs[0] + inputs[1]
                case "Identity":
                    values[output_name] = inputs[0]
                case "Flatten":
                    values[output_name] = inputs[0].flatten(1)
                case "Gemm" if attributes.get("transB"):
                    values[output_name] = functional.linear(*inputs)
                case _:
                    raise ValueError(f"The teacher uses the unsupported ONNX operator {operator}")
        sums = [values[name] for operator, _, name, _ in self._nodes if operator == "Add"]
        middle_map = [output for output in sums if output.shape[-1] == 14][-1]
        last_map = next(values[names[0]] for operator, names, _, _ in self._nodes if operator == "Flatten")
        return functional.normalize(values[self._output_name].float()), middle_map.float(), last_map.float()
