"""One ONNX graph, run so that a row's result never depends on the rows beside it."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

onnxruntime.disable_telemetry_events()


class Graph:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        # More cores are better spent on more workers than on threads inside so small a network.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # The graphs are quantised already. These passes would only repeat a step for each pooling.
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        self._session = onnxruntime.InferenceSession(
            path.read_bytes(), options, providers=["CPUExecutionProvider"]
        )
        self._names = [node.name for node in self._session.get_inputs()]

    def __call__(self, *inputs: NDArray[Any]) -> NDArray[np.float32]:
        """Its last output."""
        return self.outputs(*inputs)[-1]

    def outputs(self, *inputs: NDArray[Any]) -> list[NDArray[np.float32]]:
        if len(inputs[0]) == 1:
            # A lone row takes another matrix kernel, whose last digit differs.
            twice = self.outputs(*(row.repeat(2, axis=0) for row in inputs))
            return [output[:1] for output in twice]
        feed = dict(zip(self._names, inputs, strict=True))
        return self._session.run(None, feed)  # type: ignore[no-any-return]
