"""Where an embedding model's files are, and how they get there from the Hugging Face hub."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from holdfast.model.errors import HoldfastError
from holdfast.model.text import one_line

Progress = Callable[[str, int, int], None]

# As transformers.js and sentence-transformers name them. The second kind runs on any processor, despite its name.
_QUANTISED = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model_quint8_avx2.onnx")
NETWORKS = (*_QUANTISED, "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
_PAUSE_SECONDS = 600


def is_hub_name(name: str) -> bool:
    """Whether a name has the form `owner/model`."""
    return bool(re.fullmatch(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", name, re.ASCII)) and ".." not in name


def network_in(folder: Path) -> Path | None:
    """The ONNX file of a folder that holds a whole model."""
    if not os.path.isfile(folder / TOKENIZER):
        return None
    return next((folder / name for name in NETWORKS if os.path.isfile(folder / name)), None)


def is_quantised(folder: Path) -> bool:
    """Whether a folder has the small form of its model."""
    return any(os.path.isfile(folder / name) for name in _QUANTISED)


def downloaded(name: str) -> Path | None:
    """The folder of a hub model that is on this machine. The hub's client takes too long to import to be asked."""
    cached = _hub_cache() / f"models--{name.replace('/', '--')}"
    main = (cached / "refs/main").read_text("ascii", "replace").strip() if os.path.isfile(cached / "refs/main") else ""
    revisions = sorted(cached.glob("snapshots/*"), key=lambda folder: (folder.name != main, folder))
    return next((folder for folder in (_own_folder(name), *revisions) if network_in(folder)), None)


def download(name: str, progress: Progress, *, insist: bool) -> Path:
    """Fetch a model. After a failure the hub is left alone for a while, unless the caller insists."""
    failure, success = _own_folder(name) / "failed", _own_folder(name) / "fetched"
    if os.path.isfile(success) and (folder := downloaded(name)):
        return folder
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise _unavailable(name, "HF_HUB_OFFLINE is set")
    if not insist and os.path.isfile(failure) and 0 <= time.time() - failure.stat().st_mtime < _PAUSE_SECONDS:
        raise _unavailable(name, "the last attempt, minutes ago, failed")
    try:
        failure.parent.mkdir(parents=True, exist_ok=True)
        failure.touch()
        folder = _fetch_model(name, progress)
        success.touch()
        failure.unlink(missing_ok=True)
    except Exception as error:  # The client also raises the errors of its own HTTP library.
        raise _unavailable(name, one_line(str(error), 200)) from None
    return folder


def _fetch_model(name: str, progress: Progress) -> Path:
    for quiet in ("HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_PROGRESS_BARS"):
        os.environ.setdefault(quiet, "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    def fetch(file: str) -> Path | None:
        try:
            return Path(hf_hub_download(name, file, cache_dir=_hub_cache(), endpoint=os.environ.get("HF_ENDPOINT")))
        except EntryNotFoundError as error:
            # A mirror answers with a bare 404, which the client wraps as it does a failed connection.
            answer = error if isinstance(error, HfHubHTTPError) else error.__cause__ or error
            if isinstance(answer, HfHubHTTPError) and answer.response.status_code in (403, 404):
                return None
            raise OSError(str(answer)) from None

    if (tokenizer := fetch(TOKENIZER)) is None:
        raise OSError(f"it has no {TOKENIZER}")
    for done, file in enumerate((POOLING, PROMPTS), 1):
        fetch(file)
        progress("Fetching the model", done, 3)
    # The network comes last, because its presence is what marks the folder as whole.
    if not any(map(fetch, NETWORKS)):
        raise OSError("it has no ONNX file")
    progress("Fetching the model", 3, 3)
    return tokenizer.parent


def _unavailable(name: str, reason: str) -> HoldfastError:
    hint = "run `holdfast ingest` when you are online, or set search.model to a folder. `--mode keyword` works."
    return HoldfastError("MODEL_UNAVAILABLE", f"the model {name} could not be fetched: {reason}", hint)


def _home() -> Path:
    usual = os.path.join(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.path.expanduser(os.environ.get("HF_HOME") or usual))


def _hub_cache() -> Path:
    return Path(os.path.expanduser(os.environ.get("HF_HUB_CACHE") or _home() / "hub"))


def _own_folder(name: str) -> Path:
    """Holds a note of how the last download ended, and a model that an earlier release fetched by itself."""
    parent = _hub_cache() if os.environ.get("HF_HUB_CACHE") else _home() / "assets"
    return parent / "holdfast" / name.replace("/", "--")
