"""Whether a prompt corrects the agent or settles a rule. It goes by plain signs in English, and reads no meaning."""

import re

_READ = 2_000  # Characters at each end. What lies between is usually pasted.
_NOT_SAID = r"(?ms)```.*?(?:```|\Z)|`[^`\n]*`|^[ \t]*>[^\n]*"
_RULE = (
    r"\b(?:from now on|going forward|in (?:the )?future|as a rule|by convention|rule of thumb"
    r"|(?:the|our|house|team|hard|project) (?:rule|policy|convention|standard)(?: here)?(?: is|:)"
    r"|our (?:rule|policy|convention)"
    r"|we(?:'ve| have)? (?:decided|agreed|settled|standardi[sz]ed)"
    r"|(?:we|you|must|should) (?:always|never)|must not|we (?:don't|do not) (?:use|allow|do))\b"
    r"|^(?:please )?(?:always|never(?! mind)|remember)\b"
)
_CORRECTION = (
    r"^(?:(?:no|nope|neither|wrong)(?:[,.!:;]| [-–—]|[–—]|$)|not (?:quite|like that|what)\b)"
    r"|\b(?:(?:that|this|it)(?:'s| is) (?:still )?(?:wrong|incorrect|not (?:right|correct|what|how))"
    r"|i (?:said|told you|asked (?:for|you))|you (?:broke|forgot|missed|shouldn't|should not))\b"
)
# In a first prompt these only describe the task. In a reply to the agent they push back.
_PUSHBACK = (
    r"^(?:(?:careful|actually|wait)(?:[,.!:;]| [-–—]|[–—])|too \w+[.!]?$"
    r"|(?:please )?(?:don't|do not|stop|revert|undo)\b(?! (?:worry|bother)))"
    r"|\b(?:(?:won't|will not) (?:work|fix|help)|(?:we|i)(?:'ve| have)? (?:already )?tried|must|never(?! mind))\b"
)


def corrects_or_settles(prompt: str, *, is_first: bool) -> bool:
    """Whether it has a sign of either, outside its questions, quotations and code."""
    text = prompt if len(prompt) <= 2 * _READ else f"{prompt[:_READ]}\n{prompt[-_READ:]}"
    text = re.sub(_NOT_SAID, " ", text).lower().replace("’", "'")
    sentences = [each.strip() for each in re.split(r"(?<=[.!?])\s+|\n", text) if not each.rstrip().endswith("?")]
    signs = [_RULE, _CORRECTION] if is_first else [_RULE, _CORRECTION, _PUSHBACK]
    return any(re.search(sign, sentence) for sentence in sentences for sign in signs)
