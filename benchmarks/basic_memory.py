"""Running basic-memory, the peer, on a copy of a corpus and with a home of its own."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

MODEL = "Xenova/all-MiniLM-L6-v2"
MODEL_FILES = (
    "onnx/model.onnx",
    "tokenizer.json",
    "config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "vocab.txt",
)
_FETCH = "import sys, huggingface_hub as hub; print(hub.snapshot_download(sys.argv[1], allow_patterns=sys.argv[2:]))"


def lay_out_model(environment: Path, folder: Path) -> None:
    """Put MiniLM where the peer's embedding library looks for it, so that both tools use one model."""
    cached = folder / "models--Qdrant--all-MiniLM-L6-v2-onnx"
    if (cached / "refs/main").exists():
        return
    fetch = [environment / "bin/python", "-c", _FETCH, MODEL, *MODEL_FILES]
    source = Path(subprocess.run(fetch, check=True, stdout=subprocess.PIPE, text=True).stdout.strip())
    for place in (cached / "snapshots" / source.name, cached / "refs"):
        place.mkdir(parents=True, exist_ok=True)
    for name in MODEL_FILES:
        shutil.copyfile(source / name, cached / "snapshots" / source.name / Path(name).name)
    (cached / "refs/main").write_text(source.name)


class BasicMemory:
    """One installation's view of one folder, which holds its home and its own clone: it rewrites what it indexes."""

    def __init__(self, environment: Path, folder: Path, models: Path, *, semantic: bool = True) -> None:
        self.program = str(environment / "bin/bm")
        self.folder = folder
        self.clone = folder / "clone"
        settings = {
            "CONFIG_DIR": str(folder / "home/settings"),
            "NO_PROMOS": "1",
            "AUTO_UPDATE": "false",
            "FORCE_LOCAL": "true",
            "SEMANTIC_SEARCH_ENABLED": str(semantic).lower(),
            "SEMANTIC_EMBEDDING_MODEL": "sentence-transformers/all-MiniLM-L6-v2",
            "SEMANTIC_EMBEDDING_CACHE_DIR": str(models),
        }
        self.variables = {f"BASIC_MEMORY_{name}": value for name, value in settings.items()} | {
            "PATH": os.environ["PATH"],
            "HOME": str(folder / "home"),
            "HF_HUB_OFFLINE": "1",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
            "FASTMCP_SHOW_SERVER_BANNER": "false",
            "FASTMCP_LOG_LEVEL": "WARNING",
        }

    def run(self, *arguments: str) -> str:
        (self.folder / "home").mkdir(parents=True, exist_ok=True)
        done = subprocess.run(
            [self.program, *arguments], env=self.variables, cwd=self.folder, capture_output=True, text=True
        )
        if done.returncode:
            raise SystemExit(f"bm {' '.join(arguments)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def first_answer(self, query: str) -> str:
        """Index the clone, then search it."""
        self.run("project", "add", "corpus", str(self.clone), "--default")
        return self.run("tool", "search-notes", query)

    def client(self) -> Client:
        server = StdioServerParameters(command=self.program, args=["mcp"], env=self.variables, cwd=self.folder)
        return Client(server)

    @staticmethod
    async def search(client: Client, query: str, **options: Any) -> list[str]:
        """The paths of the ten best notes."""
        arguments = {"query": query, "output_format": "json", "page_size": 10, "compact": True} | options
        answer = await client.call_tool("search_notes", arguments)
        if answer.is_error or answer.structured_content is None:
            raise SystemExit(f"basic-memory failed on {query!r}: {answer.content}")
        found = answer.structured_content.get("result", answer.structured_content)
        # It answers a query that it cannot parse with advice in prose, which finds nothing.
        return [] if isinstance(found, str) else [result["file_path"] for result in found["results"]]
