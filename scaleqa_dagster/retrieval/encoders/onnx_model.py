"""Running a transformer in its ONNX form. With no PyTorch, it loads in a fraction of a second."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

from scaleqa_dagster.devices import usable_cores

ONNX_FOLDER = "compiled"  # A folder inside the model's own.
GRAPH_FILE = "model.onnx"
SLOWER_WHEN_FUSED = ["SkipLayerNormFusion"]

Text = str | tuple[str, str]  # A cross-encoder reads a query and a passage together.


class OnnxModel:
    """An exported encoder or cross-encoder with its tokenizer, run on the CPU."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH_FILE, options, ["CPUExecutionProvider"], disabled_optimizers=SLOWER_WHEN_FUSED
        )
        self._inputs = [each.name for each in self._session.get_inputs()]

    def run(self, texts: Sequence[Text]) -> np.ndarray:
        """Give the model's output for each text.

        Each text runs alone on one core, so nothing is padded and no text's rounding depends on its
        neighbours.
        """
        encodings = self._tokenizer.encode_batch_fast(list(texts))
        if len(encodings) == 1:
            return self._run(encodings[0])
        with ThreadPoolExecutor(usable_cores()) as pool:
            return np.concatenate(list(pool.map(self._run, encodings)))

    def _run(self, encoding: Encoding) -> np.ndarray:
        inputs = {name: np.array([getattr(encoding, name)], np.int64) for name in self._inputs}
        return self._session.run(None, inputs)[0]
