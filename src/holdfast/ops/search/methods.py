"""The Python methods of this group."""

from holdfast.ops.method import method
from holdfast.ops.search.context_pack import ContextPack, context_pack
from holdfast.ops.search.evaluate import Eval, eval_
from holdfast.ops.search.ingest import Ingest, ingest
from holdfast.ops.search.query import Query, query


class SearchMethods:
    """Index documents and records, and search them."""

    query = method(Query, query)
    search = query
    context_pack = method(ContextPack, context_pack)
    ingest = method(Ingest, ingest)
    eval = method(Eval, eval_)
