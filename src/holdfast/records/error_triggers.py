"""Whether a command's output has an error that a record names: as a trigger, or by quoting its message."""

import re
from functools import cached_property

_LONGEST_LINE = 2_000
_MOST_QUOTES = 12
_LONG_QUOTE, _LONGEST_QUOTE = 80, 200

_COLOURS = r"\x1b\[[\d;?]*[A-Za-z]"
_TROUBLE = (
    "error", "err!", "err_", "exception", "fail", "fatal", "panic", "warning", "cannot", "can't", "could not",
    "couldn't", "unable to", "not found", "no such", "denied", "refused", "timed out", "timeout", "invalid",
    "unexpected", "unknown", "unrecognized", "undefined", "unsupported", "not supported", "not allowed", "missing",
    "rejected", "abort", "exceeded", "traceback",
)  # fmt: skip
_SPAN = r"""`([^`]+)`|"([^"]+)"|“([^”]+)”|(?<!\w)'([^'\n]+)'(?!\w)"""
_TYPE = r"[\w.]*(?:Error|Exception|Warning)\b"
_CODE = (
    r"\b(?:ERR(?:OR)?_[A-Z0-9_]{6,}|[A-Z0-9]+_[A-Z0-9_]+_(?:FAILED|FAILURE|DENIED|REFUSED|EXCEEDED|EXPIRED|MISMATCH))\b"
)
_GAP = r"\.\.\.|…|<[\w -]+>|\{\w*\}"
# What any program says of any mishap. A quote must have more than these to tell one error from another.
_STOCK = (
    r"traceback|most recent call last|no such file or directory|(?:command|file|module) not found|permission denied"
    r"|no module named|cannot find module|cannot import name|(?:object )?has no attribute|is not defined"
    r"|connection refused|operation not permitted|timed out|(?:non-zero )?exit(?:ed with)? (?:code|status)|not found"
    r"|[\w.]*(?:error|exception|warning)s?\b|\b(?:errno|fatal|failed|failure|tests?|build|assert(?:ion)?|with|an?)\b"
)


class Output:
    """What a command printed. It is only compared, and never kept."""

    def __init__(self, text: str, *, failed: bool) -> None:
        self.text = re.sub(_COLOURS, "", text) if "\x1b" in text else text
        self._failed = failed

    @cached_property
    def shows_trouble(self) -> bool:
        """Whether the command failed, or may have printed an error."""
        return self._failed or _tells_of_trouble(self.text.lower())

    def has(self, trigger: str) -> bool:
        """Whether it has a fragment literally, apart from colours and the breaking of lines."""
        words = trigger.split()
        return bool(words) and self._words.issuperset(words[1:-1]) and " ".join(words) in self._flat

    def says(self, quote: str) -> bool:
        """Whether one of `quoted_messages` is in an error's message, and not just anywhere in the output."""
        words, text = self._messages
        if not words.issuperset(quote.split()[1:-1]) or quote not in text:
            return False
        # A long quote may be cut anywhere. A short one that ends within a word names something else.
        return len(quote) > _LONG_QUOTE or re.search(rf"(?<!\w){re.escape(quote)}(?!\w)", text) is not None

    @cached_property
    def _flat(self) -> str:
        return " ".join(self.text.split())

    @cached_property
    def _words(self) -> set[str]:
        return set(self._flat.split())

    @cached_property
    def _messages(self) -> tuple[set[str], str]:
        lines = [_plain(line[:_LONGEST_LINE]) for line in self.text.splitlines() if line.strip()]
        # A command that fails ends with its reason, in whatever words.
        last = len(lines) - 2 if self._failed else len(lines)
        text = " \n ".join(line for at, line in enumerate(lines) if at >= last or _is_message(line))
        return set(text.split()), text


def quoted_messages(text: str) -> list[str]:
    """What a record's text quotes that could be an error's message, and could tell that error from others."""
    spans = re.findall(_CODE, text) if "_" in text else []
    for place, part in enumerate(re.split(r"(?m)^[ \t]*(?:```|~~~)", text) if "\n" in text else [text]):
        if place % 2:
            spans += [line for line in part.splitlines()[1:] if _is_message(_plain(line))]
        else:
            spans += re.findall(rf"(?<![\w.`\"“]){_TYPE}: [^\n`]+?(?=[.,;]\s|\.?$)", part, re.MULTILINE)
            spans += ["".join(groups) for groups in re.findall(_SPAN, part)]
    pieces = (max(re.split(_GAP, span), key=len).strip() for span in spans)
    # Libraries wrap each other's exceptions, so the message also counts without its type.
    forms = (form for piece in pieces for form in (piece, re.sub(rf"^(?:E +)?{_TYPE}: ", "", piece[:_LONGEST_QUOTE])))
    return list(dict.fromkeys(_shortened(_plain(form)) for form in forms if _is_telling(form)))[:_MOST_QUOTES]


def _is_telling(span: str) -> bool:
    if re.fullmatch(_CODE, span):
        return True
    plain = _plain(span[:_LONGEST_QUOTE])
    rest = re.sub(_STOCK, " ", plain)
    own_words = re.findall(r"[^\W\d_]{2,}", rest)
    if not _tells_of_trouble(plain) and " -" in plain:
        return False  # A command.
    if _tells_of_trouble(plain) or rest != plain:
        return len(plain) >= 15 and " " in plain and sum(map(len, own_words)) >= 3
    # With no word of trouble it has to read as a sentence, and not as code.
    return len(plain) >= 15 and sum(word.strip("'.,:").isalpha() for word in plain.split()) >= 3


def _is_message(line: str) -> bool:
    """Whether a line reports trouble. A traceback also shows source code, which may only speak of it."""
    is_code = line.lstrip("> ").startswith(("raise ", "throw ", "except ", "with ", "def ", "assert ", "self.", "#"))
    return not is_code and (line.startswith("e ") or _tells_of_trouble(line))  # pytest starts them with `E`.


def _tells_of_trouble(lowered: str) -> bool:
    return any(word in lowered for word in _TROUBLE)


def _plain(text: str) -> str:
    """Text as it is compared: whoever quotes a message changes its case, its spacing and its quotation marks."""
    return " ".join(text.lower().replace('"', "'").replace("`", "'").replace("‘", "'").replace("’", "'").split())


def _shortened(quote: str) -> str:
    return (quote if len(quote) < _LONGEST_QUOTE else quote[:_LONGEST_QUOTE].rpartition(" ")[0]).strip(" .,:;")
