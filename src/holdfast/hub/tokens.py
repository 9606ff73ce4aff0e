"""Bearer tokens. A token is 256 random bits, so a plain SHA-256 is enough to store it by."""

import re
import secrets
from collections.abc import Collection
from hashlib import sha256
from typing import Annotated

from holdfast.hub.database import Database
from holdfast.model.attachments import HUB_TOKEN_PREFIX
from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.ids import random_id
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import masked_line
from holdfast.model.times import timestamp


class HubToken(Shape):
    """What is known of a token. Its secret is not."""

    id: str
    name: str
    repositories: list[str]
    created: str
    revoked: Annotated[str | None, Doc("When it stopped working.")] = None

    def line(self) -> str:
        """The token as one item of a list."""
        state = f"revoked {self.revoked}" if self.revoked else f"created {self.created}"
        return f"- `{self.id}` {self.name} ({state}): {', '.join(self.repositories) or 'no repository'}"


def create(database: Database, name: str, repositories: Collection[int]) -> tuple[HubToken, str]:
    """A new token for some repositories, and its secret."""
    if not re.fullmatch(r"\w[\w.@+ -]{0,99}", name):
        hint = "say who it is for, such as ci or payments-agents."
        raise HoldfastError("INVALID_INPUT", "name must be up to 100 letters, digits, spaces and . @ + -", hint)
    refuse_secrets(name, "name")
    token, secret = random_id(), HUB_TOKEN_PREFIX + secrets.token_hex(32)
    with database.transaction():
        insert = "INSERT INTO tokens (id, name, hash) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING"
        if not database.execute(insert, [token, name, _hashed(secret)]).rowcount:
            raise HoldfastError("DUPLICATE", f"a token is named {name} already", "choose another name, or revoke that.")
        database.execute("INSERT INTO grants SELECT %s, unnest(%s::integer[])", [token, list(repositories)])
    return next(each for each in listed(database) if each.id == token), secret


def listed(database: Database) -> list[HubToken]:
    """Every token, the oldest first."""
    rows = database.execute(
        """SELECT id, name, ARRAY(
            SELECT name FROM grants JOIN repositories ON id = repository WHERE token = tokens.id ORDER BY name
        ), created, revoked FROM tokens ORDER BY created"""
    )
    return [HubToken(*row[:3], *(time and timestamp(time.timestamp()) for time in row[3:])) for row in rows]


def revoke(database: Database, named: str) -> HubToken:
    """End the token with this id, name or secret. Every replica refuses it from its next request."""
    found = database.execute(
        """UPDATE tokens SET revoked = coalesce(revoked, now()) WHERE id = (
            SELECT id FROM tokens WHERE %s IN (id, name) OR hash = %s ORDER BY revoked DESC NULLS FIRST LIMIT 1
        ) RETURNING id""",
        [named, _hashed(named)],
    ).fetchone()
    tokens = listed(database)
    if found is None:
        hint = did_you_mean(named, [token.name for token in tokens]) + "`holdfast hub token list` shows them."
        raise HoldfastError("NOT_FOUND", f'there is no token "{masked_line(named, 100)}"', hint)
    return next(token for token in tokens if token.id == found[0])


def authenticate(database: Database, secret: str) -> str | None:
    """The id of the token with this secret, unless it is unknown or revoked."""
    found = database.execute("SELECT id FROM tokens WHERE hash = %s AND revoked IS NULL", [_hashed(secret)]).fetchone()
    return found[0] if found else None


def _hashed(secret: str) -> bytes:
    return sha256(secret.encode("utf-8", "replace")).digest()
