"""What Letta's default rules for `memfs-v2` would refuse, stated apart from the exporter."""

import posixpath

from ruamel.yaml import YAML


def violations(files):
    """The faults in a folder, given the text of each file by its path."""
    found = [] if "MEMORY.md" in files else ["no root index"]
    if sum(len(text) for path, text in files.items() if "/" not in path) > 65_536:
        found.append("the root is too large")
    for path, text in files.items():
        if not path.startswith("skills/"):
            found += [f"{path}: {fault}" for fault in _faults(path, text, files)]
    return found


def _faults(path, text, files):
    *folders, name = path.split("/")
    if len(folders) > 2 or len(text) > 20_000 or not name.endswith(".md"):
        yield "too deep, too long or not Markdown"
    if any(posixpath.join(*folders[: depth + 1], "MEMORY.md") not in files for depth in range(len(folders))):
        yield "a folder above it has no index"
    lines = text.split("\n")
    if name == "MEMORY.md":
        if lines[0] == "---":
            yield "an index with front matter"
    elif lines[0] != "---" or lines[3:4] != ["---"]:
        yield "front matter is not two lines"
    else:
        fields = YAML(typ="safe").load("\n".join(lines[1:3]))
        if list(fields) != ["name", "description"] or not all(isinstance(v, str) and v for v in fields.values()):
            yield "front matter is not a name and a description"
