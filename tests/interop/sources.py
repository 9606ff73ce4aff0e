"""Small memories in other tools' formats."""

import json
import uuid

TOKEN = "ghp_" + "q7Rm2Xv9Lk4Tz8Wb3Nc6Yd1Hs5Jf0Gp2Ae7U"


def write(root, files):
    """Write text, bytes or JSON values below a folder, and give the folder."""
    for name, content in files.items():
        content = content if isinstance(content, (str, bytes)) else json.dumps(content)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def tree(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def left(result):
    """What an import or export did not carry over, as a code for each origin."""
    return {each.origin: each.code for each in result.skipped}


def everything(repo):
    return sorted(repo.list(status="all").records, key=lambda record: record.title)


def loop(title, status="open"):
    return {"id": title.lower().replace(" ", "-"), "title": title, "status": status, "nextAction": "Look into it"}


def ragit_session(day, goal="Speed up the exporter", **fields):
    name = f"202603{day:02d}T090000Z-0a1b2c3d"
    session = {
        "sessionId": name,
        "goal": goal,
        "summary": f"Day {day}",
        "createdAt": f"2026-03-{day:02d}T09:00:00.000Z",
    }
    return {f".ragit/memory/sessions/{name}.json": session | {"sourceHeadSha": None} | fields}


def ragit_document(heading, body, kind="adr", session="20260301T090000Z-0a1b2c3d"):
    header = f'type: {kind}\nsource_session: "{session}"\npromoted_at: "2026-03-02T08:00:00.000Z"'
    return f"---\n{header}\n---\n# {heading}\n\n{body}\n"


def storm_id(number):
    return str(uuid.UUID(int=number << 100 | number))


def storm_record(number, title, body="It holds.", **fields):
    header = {
        "format_version": 1,
        "id": storm_id(number),
        "title": title,
        "kind": "fact",
        "scope": "project:demo",
        "status": "active",
        "access": "agent",
        "created_at": "2026-02-01T10:00:00Z",
        "updated_at": "2026-02-03T10:00:00Z",
        "tags": ["queue"],
        "aliases": [],
        "supersedes": [],
    } | fields
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in header.items())
    source = '[[sources]]\nkind = "issue"\nreference = "#77"\nactor = "human"\nrevision = "r12"\n'
    return f"+++\n{lines}\n{source}+++\n\n{body}\n"


def storm_export(*records):
    items = [{"path": "records/any.md", "markdown": text} for text in records]
    return {"format_version": 1, "source_scope": "project:demo", "records": items}


def note(name, description, body, extra=""):
    return f"---\nname: {name}\ndescription: {description}\n{extra}---\n{body}\n"


def archive(*files, **lists):
    entries = [{"scope": "project", "path": path, "text": text} for path, text in files]
    return {"type": "holdfast-archive", "format": 1, "files": entries} | lists
