"""Fuzz our parsers, then look for input on which one is slower than linear.

    python -m benchmarks.reliability.parsers [--seconds 20] [--only NAME...] [--seed N]

Each parser gets random texts for that many CPU seconds. For as long again it gets a few pieces repeated to 3,000
and to 30,000 bytes. It exits with 1 if a property fails, or if the longer text takes over 30 times as long and over
a quarter of a second.
"""

import argparse
import random
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

from tests.invariants.harness.parsers import PARSERS, Hang, Parser, furnish, within
from tests.invariants.harness.world import World


def rounds(seconds: float) -> Iterator[int]:
    until, count = time.process_time() + seconds, 0
    while time.process_time() < until:
        yield (count := count + 1)


def timed(parser: Parser, text: str, memory: object, failures: dict[str, str]) -> float:
    """The CPU seconds for one text. The shortest text that fails is kept, for each place of failure."""
    start = time.process_time()
    try:
        with within(20):
            parser.holds(text, memory)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-2 if isinstance(error, Hang) else -1]
        place = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
        shown = f"{text[:200]!r} ({len(text):,} characters) {str(error)[:200]}"
        failures[place] = min(failures.get(place, shown), shown, key=len)
    return time.process_time() - start


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--seconds", type=float, default=20)
    options.add_argument("--only", nargs="+", choices=PARSERS, default=list(PARSERS), metavar="NAME")
    options.add_argument("--seed", type=int, default=0)
    arguments = options.parse_args()
    chance, broken = random.Random(arguments.seed), 0
    print("| Parser | Random texts | Repeated texts | Failures |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, World.made(Path(folder).resolve() / "world") as world:
        memory = furnish(world)
        for name in arguments.only:
            parser, failures, texts, shapes = PARSERS[name], {}, 0, 0
            for texts in rounds(arguments.seconds):  # noqa: B007
                timed(parser, "".join(chance.choices(parser.pieces, k=chance.randint(1, 14))), memory, failures)
            for shapes in rounds(arguments.seconds):  # noqa: B007
                start, *unit = chance.choices(parser.pieces, k=chance.randint(2, 4))
                small, large = (
                    timed(parser, parser.repeated(start, "".join(unit), size), memory, failures)
                    for size in (3_000, 30_000)
                )
                if large > max(0.25, 30 * small):
                    failures[f"{start!r} and {unit} repeated"] = f"{small:.2f} s, then {large:.2f} s"
            print(f"| {name} | {texts:,} | {shapes:,} | {len(failures)} |", flush=True)
            for place, text in failures.items():
                print(f"BROKEN {place}: {text}", flush=True)
            broken += len(failures)
    return bool(broken)


if __name__ == "__main__":
    sys.exit(main())
