"""Turns English text into vectors with all-MiniLM-L6-v2. Its libraries, the `meaning` extra, load only in use."""

from collections.abc import Callable
from functools import cache, lru_cache

from django.conf import settings

from apps.finding.terms import is_mostly_unspaced, spaced

MODEL = "Xenova/all-MiniLM-L6-v2"
_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
"""Stored vectors mean nothing beside those of other weights."""
DIMENSIONS = 384
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")


def is_on() -> bool:
    return bool(settings.SEARCH_BY == "meaning")


@cache
def _encoder() -> Callable[[str], bytes]:
    """It raises FileNotFoundError until the model has been downloaded."""
    import numpy as np
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    vocabulary, weights = (hf_hub_download(MODEL, name, revision=_COMMIT, local_files_only=True) for name in _FILES)
    tokenizer = Tokenizer.from_file(vocabulary).compile()
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    @lru_cache(256)
    def encode(text: str) -> bytes:
        # One text at a time: in a quantized model, a batch's other texts would change its vector.
        ids = np.array([tokenizer.encode(spaced(text), padding=None).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        return bytes((mean / np.linalg.norm(mean)).astype("<f2").tobytes())

    return encode


def download() -> None:
    from huggingface_hub import hf_hub_download

    try:
        _encoder()
    except FileNotFoundError:
        for name in _FILES:
            hf_hub_download(MODEL, name, revision=_COMMIT)


def vector_of(text: str) -> bytes:
    """Empty if the model is off or not here yet, or if the text is Chinese, all of which it would take for alike."""
    if not (is_on() and text.strip()) or is_mostly_unspaced(text):
        return b""
    try:
        return _encoder()(text)
    except FileNotFoundError:
        return b""
