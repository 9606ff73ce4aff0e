"""The bearer tokens of attached hubs. They are in the user's data folder, which only the user can open."""

from pathlib import Path

from holdfast.model.errors import HoldfastError
from holdfast.store import durable
from holdfast.store.places import read_file, safe_path


class HubTokens:
    """A file for each attachment, named by its `hub`. No sync, export or commit includes the folder."""

    def __init__(self, global_root: Path) -> None:
        self._folder = global_root / ".git" / "holdfast" / "tokens"

    def read(self, name: str) -> str:
        """A saved token."""
        if data := read_file(safe_path(self._folder, name)):
            return data.decode("ascii", "replace").strip()
        raise HoldfastError("NOT_PERMITTED", "its token is not on this machine", "attach it again, with a token.")

    def save(self, name: str, token: str | None) -> None:
        """Save a token, or with `None` delete it."""
        durable.make_folder(self._folder)
        self._folder.chmod(0o700)
        durable.write(file := safe_path(self._folder, name), token.encode() if token else None)
        if token:
            file.chmod(0o600)
