"""The paths that are taken in each store, as a file system that ignores case sees them."""

from holdfast.formats.index_block import is_index


class TakenPaths:
    """Reserved paths. None is reserved twice, or as both a file and a folder."""

    def __init__(self) -> None:
        self._files: set[tuple[str, str]] = set()
        self._folders: set[tuple[str, str]] = set()

    def claim(self, scope: str, name: str) -> bool:
        """Take a path for a file, if it is free."""
        name = name.lower()
        folders = {(scope, name[:at]) for at, char in enumerate(name) if char == "/"}
        # Every folder is about to get an index.
        is_blocked = folders & self._files or any(is_index(folder) for _, folder in folders)
        if is_blocked or (scope, name) in self._files or (scope, name) in self._folders:
            return False
        self._files.add((scope, name))
        self._folders |= folders
        return True
