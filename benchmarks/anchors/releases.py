"""A release's source, from a folder or from the registry that pip or npm is set up to use."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FORMS = "A release is a folder, a wheel on PyPI as `click==8.0.4`, or a folder of an npm package as `axios@1.0.0:lib`."

_FETCHED = Path(tempfile.gettempdir(), "holdfast-releases")


def release(name: str) -> Path:
    """The folder of a release, which is fetched once. None of its code is run."""
    if Path(name).is_dir():
        return Path(name)
    package, _, inner = name.partition(":")
    folder = _FETCHED / package.replace("/", "+")
    if not folder.exists():
        _FETCHED.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_FETCHED) as scratch:
            (_from_pypi if "==" in package else _from_npm)(package, Path(scratch)).rename(folder)
    return folder / inner


def _from_pypi(package, scratch):
    pip = ["uv", "pip"] if shutil.which("uv") else [sys.executable, "-m", "pip"]
    options = ["--quiet", "--no-deps", "--no-compile", "--only-binary=:all:", "--target", scratch / "package"]
    subprocess.run([*pip, "install", *options, package], check=True)
    return scratch / "package"


def _from_npm(package, scratch):
    subprocess.run(["npm", "pack", "--silent", package], cwd=scratch, stdout=subprocess.DEVNULL, check=True)
    shutil.unpack_archive(next(scratch.glob("*.tgz")), scratch, filter="data")
    return scratch / "package"
