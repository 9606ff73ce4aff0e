"""Reading a posted form."""

from starlette.datastructures import QueryParams
from starlette.requests import Request

from holdfast.formats.payload import check_size
from holdfast.model.limits import PAYLOAD_BYTES


async def read_form(request: Request) -> QueryParams:
    """The request's fields. Too large a form is refused before it is all read."""
    body = bytearray()
    async for part in request.stream():
        body += part
        check_size(len(body), "the form", PAYLOAD_BYTES)
    return QueryParams(body.decode("utf-8", "replace"))
