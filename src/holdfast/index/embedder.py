"""An embedding model, run by ONNX Runtime. Importing this module costs more than a whole keyword search."""

import json
import string
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
import tokenizers
from numpy.typing import NDArray

from holdfast.index import model_download
from holdfast.index.terms import STOP_WORDS
from holdfast.model.errors import HoldfastError
from holdfast.model.settings import DEFAULT_MODEL, SearchSettings

Floats = NDArray[np.float32]

_MOST_TOKENS = 256
_UNRELATED = ("how is the cache invalidated", "The walnut cake needs an hour in the oven.", "Trains leave at noon.")


class Embedding(NamedTuple):
    """A unit vector for a text, and one for each of its tokens that carries meaning."""

    vector: Floats
    tokens: Floats


class Embedder:
    """One loaded model. Several threads may use it at once."""

    def __init__(self, network: Path, folder: Path, settings: SearchSettings) -> None:
        self._name = settings.model
        try:
            with ThreadPoolExecutor(1) as beside:
                tokenizer = beside.submit(_tokenizer, folder / model_download.TOKENIZER)
                weights = network.read_bytes()
                self._session = _session(weights)
            self._tokenizer = tokenizer.result()
            pooling, prompts = (
                _table(folder / model_download.POOLING),
                _table(folder / model_download.PROMPTS).get("prompts") or {},
            )
            self._first_token = settings.pooling == "cls" or (
                settings.pooling == "auto" and bool(pooling.get("pooling_mode_cls_token"))
            )
            self._query_prefix = _prefix(settings.query_prefix or prompts.get("query"))
            self._passage_prefix = _prefix(settings.passage_prefix or prompts.get("passage") or prompts.get("document"))
        except Exception as error:  # Both libraries raise plain exceptions of their own.
            raise self._failure(error, folder) from None
        self._inputs = {given.name for given in self._session.get_inputs()}
        self._folder = folder
        self._recent = lru_cache(maxsize=4)(self._embed)
        sample = weights[:: len(weights) // 65536 + 1]
        recipe = f"{self._name} {len(weights)} {self._first_token} {self._passage_prefix}"
        self.key = sha256(recipe.encode() + sample).hexdigest()[:16]
        """Equal for two models whose vectors may be compared."""

    def query(self, text: str) -> Embedding:
        """A question's embedding."""
        return self._recent(self._query_prefix + text)

    def passage(self, text: str) -> Embedding:
        """A passage's embedding."""
        return self._embed(self._passage_prefix + text)

    @cached_property
    def baseline(self) -> float:
        """The cosine of unrelated texts. Near 0 for the default model, it is 0.7 or more for some others."""
        if self._name == DEFAULT_MODEL:
            return 0.0
        asked = self.query(_UNRELATED[0]).vector
        return min(max(float(np.mean([asked @ self.passage(text).vector for text in _UNRELATED[1:]])), 0.0), 0.95)

    def token_ids(self, text: str) -> list[int]:
        """As much of a text as the model reads."""
        ids = list(self._tokenizer.encode(text.encode("utf-8", "replace").decode()).ids)
        return ids if len(ids) <= _MOST_TOKENS else ids[: _MOST_TOKENS - 1] + ids[-1:]

    def _embed(self, text: str) -> Embedding:
        # One text at a time: a quantised model's answer would otherwise depend on the rest of the batch.
        ids = self.token_ids(text)
        row = np.array([ids], dtype=np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        try:
            states = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        except Exception as error:
            raise self._failure(error, self._folder) from None
        states = np.atleast_2d(states).astype(np.float32)  # Some exports pool by themselves.
        telling = [place for place, token in enumerate(ids[: len(states)]) if token not in self._plain_tokens]
        pooled = states[0] if self._first_token else states.mean(axis=0)
        return Embedding(_unit(pooled), _unit(states[telling] if telling else states))

    @cached_property
    def _plain_tokens(self) -> frozenset[int]:
        """The tokens of stop words and punctuation, and the marks that open and close a text."""
        marks = self.token_ids("")
        spelled = (self.token_ids(word) for word in (*STOP_WORDS, *string.punctuation))
        return frozenset([*marks, *(token for ids in spelled if len(ids) == len(marks) + 1 for token in ids)])

    def _failure(self, error: Exception, folder: Path) -> HoldfastError:
        reason = " ".join(str(error).split())[:200]
        hint = f"replace or delete {folder} and run `holdfast ingest`, or choose another search.model."
        return HoldfastError("MODEL_UNAVAILABLE", f"the model {self._name} does not work: {reason}", hint)


def _session(weights: bytes) -> Any:
    """Made from bytes, so that a model cannot name other files to be read."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # A text on each core does more than every core on one text.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def _tokenizer(path: Path) -> Any:
    tokenizer: Any = tokenizers.Tokenizer.from_file(str(path))
    if hasattr(tokenizer, "compile"):  # From version 1.0 on.
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _table(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def _prefix(text: str | None) -> str:
    return text.strip() + " " if text else ""


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return unit
