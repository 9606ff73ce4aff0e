"""Load the embedding model, and make the vectors that a search has time for."""

import os
import time
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from holdfast.index import model_download
from holdfast.index.sqlite_snapshot import SqliteSnapshot
from holdfast.model.errors import HoldfastError, Notice
from holdfast.model.secrets import mask_secrets
from holdfast.model.settings import DEFAULT_MODEL
from holdfast.model.text import counted, one_line, printable
from holdfast.store.places import safe_path
from holdfast.workspace import Workspace

if TYPE_CHECKING:
    from holdfast.index.embedder import Embedder
    from holdfast.index.vectors import Vectors

_PATIENCE_SECONDS = 1.0
# A server's background thread is already embedding, and the agent is waiting.
_SERVER_PATIENCE_SECONDS = 0.15
_LONGEST_AHEAD = 2000
_LOADING = Lock()


def vectors_for(workspace: Workspace, index: SqliteSnapshot, *, wait: bool) -> tuple["Vectors | None", Notice | None]:
    """The snapshot's vectors if all are there, or else why not. `wait` fetches and finishes them, or fails."""
    patience = _SERVER_PATIENCE_SECONDS if workspace.caches.embedding else _PATIENCE_SECONDS
    try:
        vectors = index.vectors(embedder(workspace, fetch=wait))
        _, left = vectors.fill(workspace.progress, None if wait else time.monotonic() + patience)
    except HoldfastError as error:
        if wait:
            raise
        return None, no_model(error)
    if not left:
        return vectors, None
    waiting = counted(left, "passage has", "passages have")
    text = f"searched by keywords: {waiting} no vector yet; `holdfast ingest` adds them"
    return None, Notice("VECTORS_PENDING", text)


def embed_early(model: "Embedder", texts: list[str]) -> None:
    """Embed the queries while git is busy. The model caches them."""
    with suppress(HoldfastError):
        for text in texts:
            if len(text) <= _LONGEST_AHEAD:
                model.query(mask_secrets(text))


def no_model(error: HoldfastError) -> Notice:
    """The warning that search goes on without the model."""
    return Notice("MODEL_UNAVAILABLE", f"search is by keywords only, because {error.message}; {error.hint}")


def embedder(workspace: Workspace, *, fetch: bool, insist: bool = False) -> "Embedder":
    """The configured model, loaded once and kept in the workspace's caches."""
    settings = workspace.settings.search
    folder = model_folder(workspace, fetch=fetch, insist=insist)
    network = model_download.network_in(folder) or folder
    wanted = (network, network.stat().st_mtime_ns, settings.replace(include=[], exclude=[]))
    with _LOADING:
        # ONNX Runtime 1.29 and later send telemetry from the moment of import, unless this is set.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        try:
            from holdfast.index.embedder import Embedder
        except ImportError as error:
            hint = "reinstall Holdfast on Python 3.11 to 3.14 (3.13 at most on an Intel Mac or macOS 13)."
            raise HoldfastError("MODEL_UNAVAILABLE", f"a library is missing: {error}", hint) from None
        return workspace.caches.embedder.get(wanted, lambda: Embedder(network, folder, settings))


def model_folder(workspace: Workspace, *, fetch: bool, insist: bool = False) -> Path:
    """The folder with the model's files. A project's choice of model reaches no host and no file outside it."""
    name = workspace.settings.search.model
    shown = printable(one_line(name, 200))
    trusted = name == DEFAULT_MODEL or workspace.setting_origins.get("search.model") != "project"
    if name != DEFAULT_MODEL and (folder := _named_folder(workspace, name, trusted)):
        return folder
    if model_download.is_hub_name(name) and (folder := model_download.downloaded(name)):
        if fetch and name == DEFAULT_MODEL and not model_download.is_quantised(folder):
            # Another program's full-size copy will do offline, but is slower and several times larger in memory.
            with suppress(HoldfastError):
                return model_download.download(name, workspace.progress, insist=insist)
        return folder
    if not trusted:
        message = f"the project's settings name the model {shown}, which is not in the repository or already fetched"
        hint = "if you trust it, choose it yourself with `holdfast config search.model NAME --scope local`."
    elif not model_download.is_hub_name(name):
        message = f"{shown} is neither a Hugging Face name nor a folder with a model"
        hint = "set search.model to OWNER/MODEL, or to a folder that has tokenizer.json and model.onnx."
    elif fetch:
        return model_download.download(name, workspace.progress, insist=insist)
    else:
        message, hint = f"the model {name} has not been fetched", "`holdfast ingest` fetches it."
    raise HoldfastError("MODEL_UNAVAILABLE", message, hint)


def _named_folder(workspace: Workspace, name: str, trusted: bool) -> Path | None:
    base = workspace.found_repository.root if workspace.found_repository else workspace.global_root
    if trusted:
        folder = base / os.path.expanduser(name)
        return folder if model_download.network_in(folder) else None
    try:
        for file in (
            *model_download.NETWORKS,
            model_download.TOKENIZER,
            model_download.POOLING,
            model_download.PROMPTS,
        ):
            safe_path(base, f"{name}/{file}")
    except HoldfastError:
        return None
    return base / name if model_download.network_in(base / name) else None
