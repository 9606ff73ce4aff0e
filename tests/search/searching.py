"""What the search tests share."""

INDEX = ".git/holdfast/cache/index.sqlite"


def record(name, title, body="", folder="facts", **fields):
    """One record's file, for `repo.commit`."""
    header = "".join(f"{key}: {value}\n" for key, value in {"id": name, "title": title, **fields}.items())
    return {f"docs/memory/{folder}/{name}.md": f"---\n{header}---\n{body}\n"}


def write(repo, files):
    for path, text in files.items():
        repo.write(path, text)


def found(reader, text, **options):
    """Each keyword hit's record id, or else its path."""
    return [hit.id or hit.path for hit in reader.query(text, **{"mode": "keyword"} | options).hits]


def codes(result):
    return [warning.partition(":")[0] for warning in result.warnings]
