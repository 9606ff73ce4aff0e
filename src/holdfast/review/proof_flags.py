"""What a reviewer should know of a proof: that it cannot fail, or that it reaches the network. It is only read."""

import re
from collections.abc import Iterator

from holdfast.formats.invocations import invocations, program_name
from holdfast.formats.shell import commands
from holdfast.model.flags import Flag
from holdfast.model.text import one_line

_Pipeline = list[list[str]]
_Statement = list[tuple[str, _Pipeline]]
"""Pipelines, each with the `&&` or `||` before it."""

_OPENERS = ("then", "else", "do", "{")
_CONDITIONS = ("if", "elif", "while", "until", "for")
_SUCCEED = frozenset(("true", ":", "echo", "printf", "pwd", "date", "sleep", "set", "export", "fi", "done", "}"))
_FILTERS = frozenset(("cat", "tee", "head", "tail", "wc", "sort", "uniq", "cut", "tr"))
_FETCHES = re.compile(
    r"(?:curl|wget|ssh|scp|sftp|ftp|telnet|nc|ncat|ping|dig|nslookup|https?|gh|glab|aws|gcloud|az|kubectl|twine"
    r"|npx|uvx|bunx|pipx|apt|apt-get|brew|git (?:clone|fetch|pull|push|ls-remote)|docker (?:pull|push|login)"
    r"|(?:pip|uv pip|npm|pnpm|yarn|gem|cargo|go|bundle) (?:install|download|add|ci|get|publish|view|audit))(?: |$)"
)
_FETCHES_IN_CODE = re.compile(
    r"/dev/(?:tcp|udp)/|\b(?:urlopen|urlretrieve|create_connection)\(|\b(?:get|post|put|head|fetch)\(\W{0,3}https?://"
)


def proof_flags(proof: str | None) -> Iterator[Flag]:
    """The flags of a proof's script."""
    if not proof:
        return
    statements = _statements(proof)
    ignored = [words for *_, (_, [words, *_]) in statements[:-1] if words[0] == "!"]
    if not _can_fail(statements):
        yield Flag("PROOF_CANNOT_FAIL", "its proof passes whatever the code does, so it proves nothing")
    elif ignored and "$?" not in proof:
        message = "`sh` ignores a failed `!` command before the last line; add `|| exit 1` after"
        yield Flag("PROOF_CANNOT_FAIL", message, passage=" ".join(ignored[0]))
    if call := _network_call(proof):
        message = "its proof seems to reach the network, and will run wherever `check --run` does:"
        yield Flag("PROOF_USES_NETWORK", message, passage=one_line(call, 120))


def _network_call(proof: str) -> str | None:
    calls = (" ".join([program_name(words[0]), *words[1:]]) for forms in invocations(proof) for words in forms)
    in_code = _FETCHES_IN_CODE.search(proof)
    return next(filter(_FETCHES.match, calls), proof[in_code.start() :] if in_code else None)


def _statements(script: str) -> list[_Statement]:
    statements: list[_Statement] = []
    operator = ""
    for command in commands(script):
        if words := command.words[command.words[0] in _OPENERS :] if command.words else []:
            if statements and operator == "|":
                statements[-1][-1][1].append(words)
            elif statements and operator in ("&&", "||"):
                statements[-1].append((operator, [words]))
            else:
                statements.append([("", [words])])
            operator = ""
        operator += command.end if command.end in ("&", "|") else ""
    return statements


def _can_fail(statements: list[_Statement]) -> bool:
    for statement in statements:
        first = statement[0][1][0]
        if first == ["exit", "0"] and statement is statements[0]:
            return False
        fails = False
        for operator, pipeline in statement:
            fails = (fails and _may_fail(pipeline)) if operator == "||" else (fails or _may_fail(pipeline))
            if pipeline[-1][0] == "exit" and _may_fail(pipeline):
                return True
        if fails and first[0] not in _CONDITIONS:
            return True
    return False


def _may_fail(pipeline: _Pipeline) -> bool:
    """A pipeline's status is that of its last command."""
    last = pipeline[-1]
    if pipeline[0][0] == "!":
        return last != ["!", "false"]
    program = program_name(last[0])
    return not (program in _SUCCEED or last == ["exit", "0"] or (len(pipeline) > 1 and program in _FILTERS))
