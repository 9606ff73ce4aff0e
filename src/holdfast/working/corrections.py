"""Whether a prompt corrects the agent or settles a rule. It goes by plain signs in English, and reads no meaning."""

import re

_READ = 2_000  # Characters at each end. What lies between is usually pasted.
_NOT_SAID = r"(?ms)```.*?(?:```|\Z)|`[^`\n]*`|^[ \t]*>[^\n]*"
# Each sign is a pattern, after the words of which a match has one. Those save compiling most of the patterns.
_RULE = (
    ("now on|forward|future", r"\b(?:from now on|going forward|in (?:the )?future)\b"),
    ("rule|convention", r"\b(?:as a rule|by convention|rule of thumb)\b"),
    (
        "rule|policy|convention|standard",
        r"\b(?:(?:the|our|house|team|hard|project) (?:rule|policy|convention|standard)(?: here)?(?: is|:)"
        r"|our (?:rule|policy|convention))\b",
    ),
    ("decided|agreed|settled|standardi", r"\bwe(?:'ve| have)? (?:decided|agreed|settled|standardi[sz]ed)\b"),
    ("always|never", r"\b(?:we|you|must|should) (?:always|never)\b"),
    ("must not|we do", r"\b(?:must not|we (?:don't|do not) (?:use|allow|do))\b"),
    ("always|never|remember", r"^(?:please )?(?:always|never(?! mind)|remember)\b"),
)
_CORRECTION = (
    ("no|neither|wrong", r"^(?:no|nope|neither|wrong)(?:[,.!:;]| [-–—]|[–—]|$)"),
    ("not quite|not like|not what", r"^not (?:quite|like that|what)\b"),
    (
        "wrong|incorrect|s not|still not",
        r"\b(?:that|this|it)(?:'s| is) (?:still )?(?:wrong|incorrect|not (?:right|correct|what|how))\b",
    ),
    ("i said|i told|i asked", r"\bi (?:said|told you|asked (?:for|you))\b"),
    ("you broke|you forgot|you missed|you should", r"\byou (?:broke|forgot|missed|shouldn't|should not)\b"),
)
# In a first prompt these only describe the task. In a reply to the agent they push back.
_PUSHBACK = (
    ("careful|actually|wait", r"^(?:careful|actually|wait)(?:[,.!:;]| [-–—]|[–—])"),
    ("too ", r"^too \w+[.!]?$"),
    ("don't|do not|stop|revert|undo", r"^(?:please )?(?:don't|do not|stop|revert|undo)\b(?! (?:worry|bother))"),
    ("won't|will not", r"\b(?:won't|will not) (?:work|fix|help)\b"),
    ("tried", r"\b(?:we|i)(?:'ve| have)? (?:already )?tried\b"),
    ("must|never", r"\b(?:must|never(?! mind))\b"),
)


def corrects_or_settles(prompt: str, *, is_first: bool) -> bool:
    """Whether it has a sign of either, outside its questions, quotations and code."""
    text = prompt if len(prompt) <= 2 * _READ else f"{prompt[:_READ]}\n{prompt[-_READ:]}"
    text = re.sub(_NOT_SAID, " ", text).lower().replace("’", "'")
    sentences = [each.strip() for each in re.split(r"(?<=[.!?])\s+|\n", text) if not each.rstrip().endswith("?")]
    signs = [*_RULE, *_CORRECTION, *(() if is_first else _PUSHBACK)]
    likely = [pattern for words, pattern in signs if any(word in text for word in words.split("|"))]
    return any(re.search(pattern, sentence) for sentence in sentences for pattern in likely)
