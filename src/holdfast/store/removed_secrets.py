"""What a change does about the secrets in the text that it replaces: it keeps no copy, and names any that is left."""

from collections.abc import Iterable
from pathlib import Path

from holdfast.model.errors import Warn
from holdfast.model.secrets import find_secrets
from holdfast.model.text import decode
from holdfast.store.copies import Texts, delete_holders, listed
from holdfast.store.journal import CHANGES


def secrets_in(versions: Iterable[bytes]) -> set[str]:
    """The secrets in some versions of files. Each line of a private key is one."""
    texts = map(decode, versions)
    values = (text[secret.start : secret.end] for text in texts for secret in find_secrets(text))
    return {line for value in values for line in value.split() if line == value or len(line) >= 16}


def clear_away(secrets: set[str], homes: Iterable[Path], warn: Warn) -> None:
    """Delete the copies of secrets that a change removed. `homes` are the control planes that may have some."""
    texts, homes = Texts(secrets), list(dict.fromkeys(homes))
    delete_holders(texts, *(folder for home in homes for folder in (home / CHANGES, home.parent / "cache")))
    left = listed(texts.files_in(*(home.parent for home in homes)))
    still = f"It is still in {', '.join(left)}, and in" if left else "It is still in"
    warn(
        "SECRET_REMOVED",
        f"a secret was taken out, so `undo` keeps no copy of this change. {still} the git history of the project or "
        "the global store if it was ever committed there: revoke it",
    )
