"""Reading a posted form, and telling what a person typed in it."""

from urllib.parse import quote

from starlette.datastructures import QueryParams
from starlette.requests import Request

from holdfast.formats.payload import check_size
from holdfast.model.limits import PAYLOAD_BYTES

# What a page puts in a form by itself. `version-ID` and `scope-ID` are such fields too.
_CARRIED = {"do", "version", "opened_as", "id", "about", "next", "here", "gone", "supersedes", "report"}
_CARRIED |= {"change", "only", "sure", "key"}


def is_typed(name: str, value: str) -> bool:
    """Whether a field holds something that a person typed or chose."""
    return bool(value.strip()) and name not in _CARRIED and not name.startswith(("version-", "scope-"))


def address_of(request: Request) -> str:
    """Where a form was sent. It has one leading slash, as two would name another site."""
    return f"/{quote(request.scope['path'].lstrip('/'))}?{request.query_params}"


async def read_form(request: Request) -> QueryParams:
    """The request's fields. Too large a form is refused before it is all read."""
    body = bytearray()
    async for part in request.stream():
        body += part
        check_size(len(body), "the form", PAYLOAD_BYTES)
    return QueryParams(body.decode("utf-8", "replace"))
