"""The packages of a monorepo: the one that the agent is in, and the one that a record is about."""

import os
from collections.abc import Iterable

from holdfast.model.anchors import parse_target
from holdfast.model.records import Record
from holdfast.workspace import Workspace

_MANIFESTS = (
    *("package.json", "deno.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml"),
    *("build.gradle", "build.gradle.kts", "composer.json", "Gemfile", "mix.exs", "pubspec.yaml", "Package.swift"),
)


def current_package(workspace: Workspace) -> str | None:
    """The folder of the package that holds the working directory. The repository's root is no package."""
    repository = workspace.found_repository
    if repository is None or not workspace.cwd.is_relative_to(repository.root):
        return None
    return _nearest(os.fspath(repository.root), workspace.cwd.relative_to(repository.root).as_posix())


def package_of(workspace: Workspace, record: Record) -> str | None:
    """The folder of the one package that holds every place that a record is about."""
    if workspace.found_repository is None or record.scope not in ("project", "local"):
        return None
    root = os.fspath(workspace.found_repository.root)
    packages = {_nearest(root, parse_target(place).path) for place in record.places}
    return packages.pop() if len(packages) == 1 else None


def is_within(package: str, places: Iterable[str]) -> bool:
    """Whether any of some targets is in a package."""
    return any(f"{parse_target(place).path}/".startswith(f"{package}/") for place in places)


def _nearest(root: str, path: str) -> str | None:
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts:
        return None
    folders = ("/".join(parts[:depth]) for depth in range(len(parts), 0, -1))
    return next((folder for folder in folders if _has_manifest(f"{root}/{folder}")), None)


def _has_manifest(folder: str) -> bool:
    return os.path.isdir(folder) and any(os.path.isfile(f"{folder}/{name}") for name in _MANIFESTS)
