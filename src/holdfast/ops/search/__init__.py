"""Index documents and records, and search them."""

TITLE = "Search"
COMMANDS = {
    "query": "query:query",
    "context pack": "context_pack:context_pack",
    "ingest": "ingest:ingest",
    "eval": "evaluate:eval_",
}
