"""Find what has gone wrong in memory over time. Each finding names the command that fixes it.

It looks for secrets, unreadable and vanished records, the refuted and the doubted, forks, contradictions, duplicates,
broken links and sources, what has expired or grown old, records that never helped, and repeated searches that found
nothing. It changes nothing.
"""

from collections import Counter
from typing import Annotated, get_args

from holdfast.model.errors import HoldfastError
from holdfast.model.hidden_characters import revealed
from holdfast.model.requests import Request, Result
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.ops.operation import Effect, operation
from holdfast.records.usage import UseCounts, use_counts
from holdfast.review.dismissals import dismissed_keys
from holdfast.review.findings import Finding, FindingCode
from holdfast.workspace import Workspace

_LISTED_OF_EACH = 20


class Audit(Request):
    strict: Annotated[bool, Doc("Exit with 1 when there is a finding.")] = False
    dismissed: Annotated[bool, Doc("List the findings that were dismissed in `holdfast ui`, and no others.")] = False


class AuditResult(Result):
    findings: list[Finding]
    counts: Annotated[dict[str, int], Doc("How many findings have each code.")]
    checked: Annotated[int, Doc("How many records were looked at.")]
    strict: bool
    usage: UseCounts | None = None
    dismissed: Annotated[int, Doc("How many findings a person has dismissed.")] = 0

    def text(self) -> str:
        lines = [f"# {counted(len(self.findings), 'finding')} in {counted(self.checked, 'record')}"]
        for code, count in self.counts.items():
            lines += ["", f"## {code.replace('_', ' ').capitalize()} ({count:,})", ""]
            listed = [finding for finding in self.findings if finding.code == code][:_LISTED_OF_EACH]
            lines += [f"- {finding.message}\n  Fix: `{finding.fix}`" for finding in listed]
            if count > len(listed):
                lines.append(f"- and {count - len(listed):,} more, which `--format json` lists")
        text = revealed("\n".join(lines)) if self.findings else f"Nothing to fix in {counted(self.checked, 'record')}."
        text += f"\n\n{counted(self.dismissed, 'finding')} dismissed: `holdfast audit --dismissed`." * bool(
            self.dismissed
        )
        return f"{text}\n\nRecords in use: {self.usage.line()}." if self.usage and self.usage.served else text

    def failure(self) -> HoldfastError | None:
        if not (self.strict and self.findings):
            return None
        message = f"the audit has {counted(len(self.findings), 'finding')}"
        return HoldfastError("CHECK_FAILED", message, "each names the command that fixes it.")


@operation(effect=Effect.READ, example="holdfast audit --strict")
def audit(workspace: Workspace, request: Audit) -> AuditResult:
    from holdfast.review.inspection import Inspection

    inspection = Inspection(workspace)
    found = sorted(inspection.findings(), key=lambda finding: get_args(FindingCode).index(finding.code))
    keys = dismissed_keys(workspace)
    findings = [finding for finding in found if (finding.key in keys) == request.dismissed]
    counts: dict[str, int] = dict(Counter(finding.code for finding in findings))
    usage = use_counts(workspace, (record.id for record in inspection.live))
    return AuditResult(
        findings, counts, len(inspection.visible), request.strict, usage, sum(each.key in keys for each in found)
    )
