"""Running TensorFlow Lite models on LiteRT."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from threading import Lock

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from acton.video.weights import read_weights

_loading = Lock()


class Network:
    """For one thread, on which it runs alone: a video's parts share out the cores better than a network's layers."""

    def __init__(self, name: str, outputs: tuple[int, ...]) -> None:
        with _loading:
            content = _model(name, outputs)
            with _without_stderr():  # LiteRT announces its delegate there, and has no setting against that
                self._interpreter = Interpreter(model_content=content, num_threads=1)
                self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, image: np.ndarray) -> list[np.ndarray]:
        self._interpreter.set_tensor(self._input, image[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


@cache
def _model(name: str, outputs: Sequence[int]) -> bytes:
    """Without the layers that only its other outputs need."""
    import flatbuffers
    from ai_edge_litert.schema_py_generated import ModelT

    model = ModelT.InitFromPackedBuf(content := read_weights(name), 0)
    graph = model.subgraphs[0]
    if len(outputs) == len(graph.outputs):
        return content
    graph.outputs = [graph.outputs[at] for at in outputs]
    needed, kept = set(graph.outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators, model.signatureDefs = kept[::-1], None
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


@contextmanager
def _without_stderr() -> Iterator[None]:
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
