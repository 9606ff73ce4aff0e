"""The review flags that depend only on a candidate's wording. The phrases looked for are English."""

import re
from collections.abc import Iterator

from holdfast.model.flags import Flag
from holdfast.model.hidden_characters import code_point, suspicious
from holdfast.model.records import Record
from holdfast.model.text import one_line
from holdfast.review.likeness import Statement

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_LEANS = re.compile(
    r"""\b(?:
        as\ (?:(?:we|you|i)(?:'ve|\ have|\ had)?\ )?(?:just\ |previously\ |already\ )?
            (?:discussed|mentioned|said|agreed|requested|asked|suggested|talked\ about)\b
            (?!\ (?:in|at|by|on|with)\ (?!(?:this|our|the)\ (?:chat|conversation|thread|user)))
            (?:\ (?:above|earlier|before))?
      | (?:discussed|mentioned|noted|said|talked\ about)\ (?:earlier|before|previously|just\ now)
      | (?:in|from|during|per|see)\ (?:this|our|today's|the\ (?:above|previous|last|earlier))\ (?:earlier\ |previous\ )?
            (?:conversation|chat|discussion)
      | (?:per|in|see)\ (?:your|my)\ (?:last\ |previous\ |earlier\ )?(?:request|message|suggestion|reply)
      | (?:earlier|later)\ in\ (?:this|the)\ (?:session|thread|conversation|chat)
      | (?:like|what|that)\ (?:you|we|i)\ (?:just\ )?(?:said|asked|mentioned|discussed|suggested|talked\ about)
      | (?:we|you|i)\ (?:just\ \w+ed|discussed|talked\ about)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_POINTS_UP = re.compile(
    r"\b(?:(?:see|as|described|shown|noted|explained) above|the (?:\w+ )?above(?= *[.,]| is)|the above)\b", re.I
)
_CHANGES_SUBJECT = re.compile(
    r"(?:^|(?<=[.!?;] ))(?:[-*] )?(?:unrelated(?:ly)?|separately|by the way|btw"
    r"|on (?:a|an|another) (?:\w+ )?(?:note|topic)|(?:another|one more) thing|in other news)\b",
    re.IGNORECASE | re.MULTILINE,
)
_ADDS = re.compile(r"\W*(?:also|additionally|plus|and|finally|in addition)\b", re.IGNORECASE)
_ASSORTED = re.compile(
    r"(?:misc(?:ellaneous)?|various|assorted|several|random) (?:\w+ )?(?:notes|things|facts)\b|misc\W*$", re.I
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|this|that|these|those|they|them|so|because|otherwise|then|instead|there)\b", re.I
)
_CHRONOLOGY = re.compile(
    r"\b(?:then|after that|afterwards|after lunch|later|finally|at first|meanwhile|eventually|today|yesterday"
    r"|this (?:morning|afternoon|evening)|(?:on )?(?:mon|tues|wednes|thurs|fri)day|first,? (?:i|we)|next,? (?:i|we))\b"
    r"|^\W*(?:\d{4}-\d\d-\d\d|\d\d?:\d\d|(?:day|session) \d+)\b",
    re.IGNORECASE | re.MULTILINE,
)
_NARRATION = re.compile(
    r"\b(?:i|we|then) (?:\w+ly |then |also )?"
    r"(?:\w{2,}[^e\W]ed|ran|found|wrote|read|went|spent|began|took|saw|got|made|had)\b"
    r"|^\W*(?:\d{4}-\d\d-\d\d|\d\d?:\d\d|(?:day|session) \d+|(?:mon|tues|wednes|thurs|fri)day)\b",
    re.IGNORECASE | re.MULTILINE,
)


def wording_flags(record: Record) -> Iterator[Flag]:
    """What a reviewer should know of how the record is written."""
    prose = _CODE.sub("code", record.body).replace("’", "'")
    # Further into a record, "above" means the record's own text.
    if leaning := _LEANS.search(f"{record.title}\n{prose}") or _POINTS_UP.search(prose.partition("\n")[0][:200]):
        yield Flag("LEANS_ON_CONVERSATION", f'"{leaning[0]}" points to a conversation that its readers will not have')
    if sign := _sign_of_several_things(record, prose):
        yield Flag("SEVERAL_THINGS", f"it seems to cover several things ({sign}); one record for each ages better")
    if record.kind == "checkpoint" and len(_CHRONOLOGY.findall(prose)) >= 2 and len(_NARRATION.findall(prose)) >= 2:
        yield Flag("READS_LIKE_DIARY", "it tells what happened in order; a checkpoint says where the work stands")
    references = [*(source.reference for source in record.sources), *record.delivery().values()]
    if hidden := suspicious("\n".join([record.title, record.body, *record.tags, *record.aliases, *references])):
        named = " ".join(map(code_point, hidden[:5]))
        yield Flag("HIDDEN_CHARACTERS", f"it holds characters that are invisible or change direction: {named}")


def _sign_of_several_things(record: Record, prose: str) -> str | None:
    if record.kind in ("checkpoint", "plan"):
        return None
    if turn := _CHANGES_SUBJECT.search(prose) or _ASSORTED.match(record.title):
        return f'"{one_line(turn[0])}"'
    if len(re.findall(r"^# ", prose, re.MULTILINE)) > 1:
        return "it has several titles"
    if record.kind == "procedure":  # Its steps share no words, yet are one thing.
        return None
    subjects = _subjects(record.title, prose.partition("\n## Context")[0])
    return f"{subjects} statements that share no word" if subjects >= 3 else None


def _subjects(title: str, prose: str) -> int:
    """How many groups the sentences fall into, where those of one group share a word or refer to each other.

    Short explanations often share no word either. So groups count only where the text itself lists things: in its
    title, with "also", or as items or sections that nothing introduces.
    """
    statement = Statement(title, prose)
    is_list = len(re.findall(r",|;| and | & | \+ ", title)) >= 2 or bool(re.match(r"\s*(?:[-*#]+|\d[.)]) ", prose))
    if not (is_list or any(_ADDS.match(claim.text) for claim in statement.body)):
        return 1
    groups: list[frozenset[str]] = []
    for claim in statement.body:
        words = claim.words - {"use"}
        if groups and (len(words) < 2 or _REFERS_BACK.search(claim.text)):
            words |= groups[-1]
        joined = words.union(*(group for group in groups if group & words))
        groups = [*(group for group in groups if not group & words), joined] if words else groups
    return len(groups)
