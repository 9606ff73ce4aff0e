"""Input past each stated limit, and the real program under a cap on its memory."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
_RECORD = "docs/memory/facts/big.md"


class Cost(NamedTuple):
    """One run. The CPU time includes git's, and the memory is the largest resident size."""

    output: str
    seconds: float
    cpu_seconds: float
    mebibytes: float


def capped(arguments, cwd, *, stdin=os.devnull, cpu_seconds=20):
    """Run the program with 1 GiB of address space. The cap on CPU time only turns a hang into a failure."""
    # A shell sets the caps, because a process forked from this one would count its memory too.
    script = f'ulimit -v {GIB // KIB}; ulimit -t {cpu_seconds}; "$@"; exit'
    line = ["sh", "-c", script, "sh", sys.executable, "-c", _MEASURED, *map(str, arguments), "--format", "json"]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    with open(stdin, "rb") as source, tempfile.TemporaryFile() as errors:
        output = subprocess.run(line, cwd=cwd, stdin=source, stdout=subprocess.PIPE, stderr=errors, check=False).stdout
        seconds, after = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        errors.seek(0)
        said, _, peak = errors.read().decode().rpartition("peak ")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(output.decode() + said, seconds, cpu, int(peak) / KIB if peak.strip().isdigit() else float("nan"))


_MEASURED = """
import atexit, resource, sys
atexit.register(lambda: print("peak", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=sys.stderr))
from holdfast.cli.main import run
run()
"""


class Excess(NamedTuple):
    """With `content` in the file `path`, the command must give the error or warning `code`. `{}` is that file."""

    line: str
    code: str
    content: Callable
    path: str = "input"

    def run(self, repo):
        content = self.content()
        file = repo.write(self.path, b"" if isinstance(content, int) else content)
        if isinstance(content, int):
            os.truncate(file, content)
        try:
            return capped([word.format(file) for word in self.line.split()], repo.root, stdin=file)
        finally:
            file.unlink()

    def is_refused(self, cost):
        envelope = json.loads(cost.output if cost.output.endswith("}\n") else "{}")
        if self.path == "input" and self.code == "LIMIT_EXCEEDED":
            return envelope.get("error", {}).get("code") == self.code
        return envelope.get("ok") and any(warning.startswith(self.code) for warning in envelope["warnings"])


def _wrap(**fields):
    return json.dumps({"goal": "Otters", "summary": "Here"} | fields)


def _fact(**fields):
    return json.dumps({"kind": "fact", "title": "Otters", "body": "Here"} | fields)


def _aliases():
    """Nine levels of nine: 387 million items, if expanded."""
    levels = [f"  - &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]" for level in range(1, 10)]
    return "\n".join(["---", "tags:", "  - &a0 otters", *levels, "---", "Otters.", ""])


def _merges():
    levels = [f"  m{level}: &m{level} {{<<: [{', '.join([f'*m{level - 1}'] * 9)}]}}" for level in range(1, 12)]
    return "\n".join(["---", "sources:", "  m0: &m0 {kind: url}", *levels, "---", "Otters.", ""])


def _words(size):
    return " ".join(f"w{number:x}" for number in range(size // 7))


_WRAP, _ADD, _LIST = "wrap --input {}", "add --input {}", "list"
_QUERY = "query otters --mode keyword"
_SETTINGS = ".holdfast/config.toml"
_REFUSED = "LIMIT_EXCEEDED"

EXCESSES = {
    "a payload just past 1 MiB": Excess(_WRAP, _REFUSED, lambda: _wrap(summary="x" * MIB)),
    "a payload of 4 GiB": Excess(_WRAP, _REFUSED, lambda: 4 * GIB),
    "a payload of 4 GiB on stdin": Excess("wrap --input -", _REFUSED, lambda: 4 * GIB),
    "a batch just past 64 MiB": Excess(_ADD, _REFUSED, lambda: 64 * MIB + 1),
    "a batch of 4 GiB on stdin": Excess("propose --input -", _REFUSED, lambda: 4 * GIB),
    "a batch of 22 million empty lists": Excess(_ADD, _REFUSED, lambda: "[" + "[]," * (21 * MIB) + "[]]"),
    "a record just past 64 KiB": Excess(_ADD, _REFUSED, lambda: _fact(body="otter " * (11 * KIB))),
    "a record of 60 MiB in a batch": Excess(_ADD, _REFUSED, lambda: _fact(body="otter " * (10 * MIB))),
    "a record with 100,000 tags": Excess(_ADD, _REFUSED, lambda: _fact(tags=_words(700_000).split())),
    "a core file of 4 GiB": Excess("core write big.md --input {}", _REFUSED, lambda: 4 * GIB),
    "JSON 33 levels deep": Excess(_WRAP, _REFUSED, lambda: "[" * 33 + "]" * 33),
    "JSON a million levels deep": Excess(_WRAP, _REFUSED, lambda: "[" * MIB),
    "a record file of 4 GiB": Excess(_LIST, _REFUSED, lambda: 4 * GIB, _RECORD),
    "a record file of 4 GiB, searched": Excess(_QUERY, "FILE_SKIPPED", lambda: 4 * GIB, _RECORD),
    "a core file of 4 GiB, loaded": Excess("core", "FILE_SKIPPED", lambda: 4 * GIB, "docs/memory/big.md"),
    "YAML aliases, nine levels of nine": Excess(_LIST, "RECORD_INVALID", _aliases, _RECORD),
    "YAML merge keys, eleven levels of nine": Excess(_LIST, "RECORD_INVALID", _merges, _RECORD),
    "YAML 30,000 levels deep": Excess(
        _LIST, "RECORD_INVALID", lambda: f"---\ntags: {'[' * 30_000}{']' * 30_000}\n---\n", _RECORD
    ),
    "settings of 4 GiB": Excess("config", "SETTINGS_IGNORED", lambda: 4 * GIB, _SETTINGS),
    "settings 30,000 levels deep": Excess("config", "SETTINGS_IGNORED", lambda: "a = " + "[" * 30_000, _SETTINGS),
    "a settings key of 30,000 parts": Excess("config", "SETTINGS_IGNORED", lambda: "a." * 30_000 + "a=1", _SETTINGS),
    "an archive of 4 GiB": Excess("import {} --from archive", _REFUSED, lambda: 4 * GIB),
    "a document just past 2 MiB": Excess(_QUERY, "FILE_SKIPPED", lambda: "otter " * (350 * KIB), "big.md"),
    "a document of 4 GiB": Excess(_QUERY, "FILE_SKIPPED", lambda: 4 * GIB, "big.md"),
    "a query of nearly 1 MiB": Excess(
        "query --mode keyword --input {}", "QUERY_SHORTENED", lambda: json.dumps({"query": _words(MIB - KIB)})
    ),
    "a session file of 4 GiB": Excess(
        "recall", "FILE_SKIPPED", lambda: 4 * GIB, ".git/holdfast/memory/sessions/a.json"
    ),
    "a proposal file of 4 GiB": Excess(
        "inbox", "FILE_SKIPPED", lambda: 4 * GIB, ".git/holdfast/memory/inbox/k7m2q9x4tb.json"
    ),
}
