"""Fill in the forms of `benchmarks/secret_forms/`, whose `«a24»` and the like stand for random values."""

import json
import re
from base64 import b64encode
from pathlib import Path
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

FORMS = Path(__file__).parents[2] / "benchmarks" / "secret_forms"
_ALNUM = ascii_letters + digits
_ALPHABETS = {
    "a": _ALNUM,
    "b": _ALNUM + "+/",
    "u": _ALNUM + "-_",
    "l": ascii_lowercase + digits,
    "d": digits,
    "h": "0123456789abcdef",
    "H": "0123456789ABCDEF",
    "t": ascii_uppercase + "234567",
    "T": ascii_uppercase + digits,
    "sym": ascii_lowercase + digits + "!@#$%^&*(-_=+)",
}
_WORDS = ["maple", "harbor", "tundra", "velvet", "copper", "falcon", "meadow", "lantern", "orchid", "summit"]


def forms(half):
    """Each form of `development` or `held_out`, with whether it holds a secret."""
    rows = map(json.loads, (FORMS / f"{half}.jsonl").read_text(encoding="utf-8").splitlines())
    return [(row["text"], row["secret"]) for row in rows]


def filled(form, random):
    return re.sub(r"«([A-Za-z]+)(\d*)»", lambda slot: _value(slot[1], int(slot[2] or 0), random), form)


def _value(kind, length, random):
    if kind in _ALPHABETS:
        return "".join(random.choices(_ALPHABETS[kind], k=length))
    if kind == "uuid":
        return "-".join(_value("h", length, random) for length in (8, 4, 4, 4, 12))
    if kind == "basic":
        return b64encode(f"deploy:{_value('a', 14, random)}".encode()).decode()
    if kind == "phrase":
        return " ".join(random.sample(_WORDS, 4))
    # Half of the passwords are a person's choice, and half are generated. A `pass` has a symbol too.
    chosen = "".join(map(str.title, random.sample(_WORDS, 2))) + _value("d", 2, random)
    word = random.choice([chosen, _value("a", 14, random)])
    return word + random.choice("!#%*") + _value("d", 1, random) if kind == "pass" else word
