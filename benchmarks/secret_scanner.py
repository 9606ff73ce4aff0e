"""The secret scanner's false refusals on real text, and its catch rate on generated secrets.

    python -m benchmarks.secret_scanner FOLDER...

A folder is a retrieval set (it has a corpus.jsonl), or any folder of Markdown and reStructuredText files.
"""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random

from holdfast.model.errors import HoldfastError
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.secrets import MASK, find_secrets, mask_secrets
from holdfast.model.text import decode
from tests.model.made_secrets import ISSUED, PLACED
from tests.model.secret_forms import filled, forms


def documents(folder: Path) -> Iterator[tuple[str, str]]:
    if (corpus := folder / "corpus.jsonl").exists():
        with corpus.open(encoding="utf-8") as lines:
            yield from ((row["path"], row["text"]) for row in map(json.loads, lines))
        return
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in (".md", ".mdx", ".rst") and path.is_file():
            yield str(path.relative_to(folder)), decode(path.read_bytes())


def refusal(text: str) -> str | None:
    try:
        refuse_secrets(text)
    except HoldfastError as error:
        return error.message
    return None


def report_refusals(folders: list[Path], *, show: bool) -> None:
    print("| Text | Paragraphs | Refused | MB a CPU-second |\n|---|---|---|---|")
    for folder in folders:
        named = list(documents(folder))
        paragraphs = {text: path for path, document in named for text in document.split("\n\n") if text.strip()}
        refused = [(path, text, reason) for text, path in paragraphs.items() if (reason := refusal(text))]
        started = time.process_time()
        size = sum(len(mask_secrets(document)) for _, document in named)
        speed = size / 1e6 / max(time.process_time() - started, 1e-9)
        print(f"| `{folder.name}` | {len(paragraphs):,} | {len(refused)} | {speed:.0f} |")
        for path, text, reason in refused if show else ():
            line = next((line for line in mask_secrets(text).splitlines() if MASK in line), "")
            print(f"    {path}: {reason}: {line.strip()[:120]}")


def report_catches(draws: int) -> None:
    random = Random(1)
    groups = {
        "Providers' tokens and private keys": {name: ("Use {} for now.", make) for name, make in ISSUED.items()},
        "Credentials in URLs, headers and assignments": PLACED,
    }
    print("\n| Generated secrets | Forms | Caught | Worst form |\n|---|---|---|---|")
    for title, group in groups.items():
        caught = {
            name: sum(bool(refusal(place.format(make(random)))) for _ in range(draws)) / draws
            for name, (place, make) in group.items()
        }
        worst = min(caught, key=lambda name: caught[name])
        print(f"| {title} | {len(group)} | {sum(caught.values()) / len(group):.2%} | {worst}: {caught[worst]:.1%} |")


def report_awkward_forms(draws: int) -> None:
    print("\n| Awkward forms | Secrets caught | Harmless lines refused |\n|---|---|---|")
    for half in ("development", "held_out"):
        shares: dict[bool, list[float]] = {True: [], False: []}
        for form, is_secret in forms(half):
            random = Random(form)
            shares[is_secret].append(sum(bool(refusal(filled(form, random))) for _ in range(draws)) / draws)
        print(f"| {half} | " + " | ".join(f"{sum(each):.1f} of {len(each)}" for each in shares.values()) + " |")


def report_growth() -> None:
    print("\n| One line of | CPU-seconds at 1.5 MB | Against a tenth of it |\n|---|---|---|")
    units = ("a", "ghp_", "password=", "token: a ", "://a:b", "eyJ", "mysql ", "-----BEGIN PRIVATE KEY----- ")
    for unit in (*units, "key value1234 ", "cookie: ", "docker login ", "key_"):
        seconds = []
        for size in (150_000, 1_500_000):
            line = unit * (size // len(unit)) + " @"
            started = time.process_time()
            find_secrets(line)
            seconds.append(time.process_time() - started)
        print(f"| `{unit}` | {seconds[1]:.2f} | {seconds[1] / max(seconds[0], 1e-9):.0f} × |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--draws", type=int, default=1000, help="secrets to generate of each form")
    parser.add_argument("--show", action="store_true", help="list each refusal, masked")
    arguments = parser.parse_args()
    report_refusals(arguments.folders, show=arguments.show)
    report_catches(arguments.draws)
    report_awkward_forms(arguments.draws)
    report_growth()


if __name__ == "__main__":
    main()
