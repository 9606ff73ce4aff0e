"""Where an embedding model's files are, and how they get there from the Hugging Face hub."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from holdfast.model.errors import HoldfastError
from holdfast.model.limits import MIB

if TYPE_CHECKING:
    from http.client import HTTPResponse

Progress = Callable[[str, int, int], None]

# As transformers.js and sentence-transformers name them. The second kind runs on any processor, despite its name.
_QUANTISED = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model_quint8_avx2.onnx")
NETWORKS = (*_QUANTISED, "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
_PAUSE_SECONDS = 600
_LONGEST_TIMEOUT = 3600.0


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
    """The folder of a hub model that is on this machine, whether Holdfast or another program fetched it."""
    snapshots = _hub_cache() / f"models--{name.replace('/', '--')}" / "snapshots"
    revisions = sorted(snapshots.iterdir()) if os.path.isdir(snapshots) else []
    return next((folder for folder in (_own_folder(name), *revisions) if network_in(folder)), None)


def download(name: str, progress: Progress, *, insist: bool) -> Path:
    """Fetch a model. After a failure the hub is left alone for a while, unless the caller insists."""
    from holdfast.store.locks import locked

    folder = _own_folder(name)
    failure = folder / "failed"
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise _unavailable(name, "HF_HUB_OFFLINE is set")
    if not insist and os.path.isfile(failure) and 0 <= time.time() - failure.stat().st_mtime < _PAUSE_SECONDS:
        raise _unavailable(name, "the last attempt, minutes ago, failed")
    try:
        with locked(folder / "lock", _LONGEST_TIMEOUT):
            if not network_in(folder):
                failure.touch()
                _fetch_model(name, folder, progress)
                failure.unlink()
    except OSError as error:
        raise _unavailable(name, str(getattr(error, "reason", None) or error)) from None
    return folder


def _fetch_model(name: str, folder: Path, progress: Progress) -> None:
    if not _fetch(name, TOKENIZER, folder, progress):
        raise OSError(f"the hub has no {TOKENIZER} under that name, or gives no access to it")
    for extra in (POOLING, PROMPTS):
        _fetch(name, extra, folder, progress)
    # The network comes last, because its presence is what marks the folder as whole.
    if not any(_fetch(name, network, folder, progress) for network in NETWORKS):
        raise OSError("it has no ONNX file")


def _fetch(name: str, file: str, folder: Path, progress: Progress) -> bool:
    """Download one file, whole or not at all. False when the model has no such file."""
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import Request, build_opener

    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    try:
        request = Request(f"{endpoint}/{name}/resolve/main/{file}", headers={"User-Agent": "holdfast"})
        if token := os.environ.get("HF_TOKEN", "").strip():
            # The hub redirects to a file host, which must not see the token.
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        with build_opener().open(request, timeout=_timeout()) as response:
            _save(response, folder / file, progress)
    except HTTPError as error:
        if error.code in (401, 403, 404):
            return False
        raise
    except (HTTPException, ValueError) as error:
        raise OSError(f"the hub's address or answer is not valid ({type(error).__name__})") from None
    return True


def _save(response: "HTTPResponse", path: Path, progress: Progress) -> None:
    total, done = int(response.headers.get("Content-Length") or 0), 0
    if response.headers.get_content_type() == "text/html":
        raise OSError("a web page came in place of the model, as from a proxy or a sign-in screen")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    with open(draft, "wb") as file:
        while block := response.read(MIB):
            done += file.write(block)
            if total > 2 * MIB:
                progress("Fetching the model (MiB)", done // MIB, total // MIB)
        file.flush()
        os.fsync(file.fileno())
    if done < total:
        raise OSError("the download was cut short")
    draft.replace(path)


def _timeout() -> float:
    given = (os.environ.get(f"HF_HUB_{step}_TIMEOUT", "") for step in ("DOWNLOAD", "ETAG"))
    return min(max((float(text) for text in given if text.isdecimal() and int(text)), default=10.0), _LONGEST_TIMEOUT)


def _unavailable(name: str, reason: str) -> HoldfastError:
    hint = "run `holdfast ingest` when the hub can be reached, or set search.model to a folder. `--mode keyword` works."
    return HoldfastError("MODEL_UNAVAILABLE", f"the model {name} could not be fetched: {reason}", hint)


def _home() -> Path:
    usual = os.path.join(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.path.expanduser(os.environ.get("HF_HOME") or usual))


def _hub_cache() -> Path:
    return Path(os.path.expanduser(os.environ.get("HF_HUB_CACHE") or _home() / "hub"))


def _own_folder(name: str) -> Path:
    """The hub's client keeps `assets` for other libraries' files, and objects to them in its own cache."""
    parent = _hub_cache() if os.environ.get("HF_HUB_CACHE") else _home() / "assets"
    return parent / "holdfast" / name.replace("/", "--")
