"""Shows what each signal adds, by scoring again the commits that `replay.py --save` recorded.

    python -m benchmarks.claims.ablation SAVED_FILE...

Each commit is scored on its own, so no history is replayed. Give one file for each set.
"""

import argparse
import json
from itertools import product
from pathlib import Path

from holdfast.standing.weighing import DOUBT, POINTS

ALARMS = 180
FITTED = ("edited", "lines", "helper", "message", "note")


def score(row, points):
    """A row's points. Code that is gone is doubted whatever they are."""
    if row["unweighed"]:
        return float("inf")
    return max((sum(points[name] * value for name, value in each.items()) for each in row["signals"]), default=0)


def outcome(rows, points, threshold=DOUBT):
    """The catches and the false alarms."""
    flagged = [row["false"] for row in rows if score(row, points) >= threshold]
    return sum(flagged), len(flagged) - sum(flagged)


def threshold_for(rows, points, alarms):
    """The lowest threshold that raises no more than so many false alarms."""
    true = sorted((score(row, points) for row in rows if not row["false"]), reverse=True)
    return true[alarms] + 1e-9 if alarms < len(true) else 1e-9


def left_out(sets):
    """Each set's outcome under the points and threshold that are best for the others, at the same rate of alarms."""
    everything = sum(len(rows) for rows in sets.values())
    grid = [
        POINTS | {name: POINTS[name] * factor for name, factor in zip(FITTED, factors, strict=True)}
        for factors in product((1, 0.5, 2), repeat=len(FITTED))
    ]
    for name, rows in sets.items():
        others = [row for other, each in sets.items() if other != name for row in each]
        fits = [(points, threshold_for(others, points, ALARMS * len(others) // everything)) for points in grid]
        yield name, outcome(rows, *max(fits, key=lambda fit: outcome(others, *fit)[0]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("saved", type=Path, nargs="+")
    paths = parser.parse_args().saved
    sets = {path.stem: [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()] for path in paths}
    rows = [row for each in sets.values() for row in each]
    print(f"| Without | Caught | False alarms | Caught at {ALARMS} false alarms |\n|---|---|---|---|")
    for names in [(), *((name,) for name in POINTS), ("message", "note", "undescribed")]:
        points = POINTS | dict.fromkeys(names, 0)
        caught, alarms = outcome(rows, points)
        at_most = outcome(rows, points, threshold_for(rows, points, ALARMS))[0]
        print(f"| {', '.join(names) or 'nothing'} | {caught} | {alarms} | {at_most} |")
    for name, (caught, alarms) in left_out(sets) if len(sets) > 1 else ():
        print(f"{name}, with points fitted to the others: {caught} caught, {alarms} false alarms")


if __name__ == "__main__":
    main()
