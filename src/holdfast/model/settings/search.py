"""The `[search]` table."""

from typing import Annotated, Literal

from holdfast.model.shape import Between, Doc, Shape

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


class SearchSettings(Shape):
    """What is searched, and with which model."""

    include: Annotated[list[str], Doc("Globs of the documents to search. With none, all are searched.")] = []
    exclude: Annotated[list[str], Doc("Globs of documents to leave out, besides vendored folders and changelogs.")] = []
    strictness: Annotated[
        float, Between(0.1, 2), Doc("Scales the evidence that a search needs. With more, it abstains more often.")
    ] = 1.0
    model: Annotated[str, Doc("The embedding model: a hub name or a folder.")] = DEFAULT_MODEL
    pooling: Annotated[
        Literal["auto", "mean", "cls"], Doc("How token vectors become one. `auto` follows the model's own files.")
    ] = "auto"
    query_prefix: Annotated[str | None, Doc("What the model expects before a query, such as `query:`.")] = None
    passage_prefix: Annotated[str | None, Doc("What the model expects before a passage, such as `passage:`.")] = None
