"""How `audit` and the gate's flags grow with the number of records.

    python -m benchmarks.audit SET

The records are paragraphs of a retrieval set, drawn at random, so many are alike. Fifty contradictions are planted.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from random import Random

import holdfast
from benchmarks.secret_scanner import documents
from holdfast.formats.record_file import render_record
from holdfast.model.records import Record, file_name, new_id

PLANTED = 50
CANDIDATES = 20


def fill(root: Path, paragraphs: list[str], size: int) -> list[set[str]]:
    """Commit that many records, and give the ids of each planted pair."""
    random = Random(1)
    words = sorted({word for text in paragraphs for word in text.split() if word.isalpha() and len(word) > 6})
    records = [
        Record(new_id(), "fact", " ".join(random.sample(words, 5)), "\n\n".join(random.sample(paragraphs, 2)))
        for _ in range(size)
    ]
    pairs = []
    places = iter(random.sample(range(size), 2 * PLANTED))
    for subject in random.sample(words, PLANTED):
        pair = next(places), next(places)
        for place, title in zip(
            pair, ("The {} service listens on 7100", "{} service: listens on port 7200"), strict=True
        ):
            records[place] = records[place].replace(title=title.format(subject))
        pairs.append({records[place].id for place in pair})
    (root / "docs/memory/facts").mkdir(parents=True)
    for record in records:
        (root / "docs/memory" / file_name(record)).write_text(render_record(record), encoding="utf-8")
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Add records"]):
        subprocess.run(["git", *identity, *step], cwd=root, check=True)
    return pairs


def measure(root: Path, paragraphs: list[str], size: int) -> str:
    planted = fill(root, paragraphs, size)
    person = holdfast.open(root, actor="human")
    drafts = [
        {"kind": "fact", "title": f"Candidate {number}", "body": text, "sources": ["#1"]}
        for number, text in enumerate(paragraphs[:CANDIDATES])
    ]
    holdfast.open(root, actor="agent").propose(drafts)
    person.query("service", mode="keyword")
    started = time.process_time()
    paired = [set(finding.ids) for finding in person.audit().findings]
    audited = time.process_time()
    person.inbox()
    flagged = time.process_time()
    found = sum(pair in paired for pair in planted)
    return f"| {size:,} | {audited - started:.2f} | {found} of {PLANTED} | {flagged - audited:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    texts = (text for _, document in documents(parser.parse_args().set) for text in document.split("\n\n"))
    paragraphs = [text for text in dict.fromkeys(texts) if 80 < len(text) < 400 and "```" not in text]
    print(
        f"| Records | `audit`, CPU-seconds | Planted pairs found | `inbox` of {CANDIDATES}, CPU-seconds |"
        "\n|---|---|---|---|"
    )
    for size in (1_000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            # An empty cache has no model, so that embedding the records is not part of the measure.
            os.environ.update(HOLDFAST_HOME=f"{folder}/home", XDG_CACHE_HOME=f"{folder}/cache", HF_HUB_OFFLINE="1")
            print(measure(Path(folder, "project"), paragraphs, size))


if __name__ == "__main__":
    main()
