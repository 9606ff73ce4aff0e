"""A record's proof, which is stored in its body as a fenced block tagged `sh proof`."""

import re
from collections.abc import Iterator

_FENCE = r"( {0,3})(`{3,}(?=[^`]*$)|~{3,})(.*)"
_TAG = r"(?i)\s*(?:(?:sh|shell|bash)[\s,:-]+)?proof\s*"


def proof_in(body: str) -> str | None:
    """The script in the body's proof blocks, in order."""
    return "\n".join(script for _, _, script in _blocks(body)).strip() or None


def without_proof(body: str, *, keep_lines: bool = False) -> str:
    """The body less its proof. With `keep_lines`, the other lines keep their numbers."""
    blocks = list(_blocks(body))
    if not blocks:
        return body
    lines = body.split("\n")
    for start, end, _ in reversed(blocks):
        if keep_lines:
            lines[start:end] = [""] * (end - start)
        else:
            del lines[start : end + (lines[end : end + 1] == [""])]
    return "\n".join(lines).rstrip()


def with_proof(body: str, proof: str | None) -> str:
    """The body with this proof in place of any other, or with none. A body that has it already is unchanged."""
    proof = (proof or "").strip() or None
    if proof == proof_in(body):
        return body
    prose = without_proof(body)
    if proof is None:
        return prose
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", proof))])
    return f"{prose}\n\n{fence}sh proof\n{proof}\n{fence}".lstrip("\n")


def _blocks(body: str) -> Iterator[tuple[int, int, str]]:
    """The range of lines of each proof block, and its script. One shown inside another fence is only an example."""
    if "proof" not in body.lower():
        return
    lines = body.split("\n")
    numbered = enumerate(lines)
    for start, line in numbered:
        if opening := re.fullmatch(_FENCE, line):
            indent, fence, tag = opening.groups()
            closing = re.compile(rf" {{0,3}}{fence[0]}{{{len(fence)},}}\s*")
            last = next((number for number, later in numbered if closing.fullmatch(later)), len(lines))
            if re.fullmatch(_TAG, tag):
                script = "\n".join(each.removeprefix(indent) for each in lines[start + 1 : last])
                yield start, min(last + 1, len(lines)), script
