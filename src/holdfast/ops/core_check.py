"""Find folders with no `MEMORY.md`, broken links, and core memory that is over its budget."""

from typing import Annotated, Literal

from holdfast.core_memory.checking import CoreFinding, findings_in
from holdfast.core_memory.listing import CompiledFile, compiled_files
from holdfast.core_memory.loading import ADVICE, chosen_stores, core_files, core_folders
from holdfast.formats.core_text import render_core
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Request, Result
from holdfast.model.shape import Doc
from holdfast.model.text import counted
from holdfast.model.tokens import estimate
from holdfast.ops.operation import Effect, operation
from holdfast.workspace import Workspace


class CoreCheck(Request):
    scope: Annotated[Literal["project", "global", "attached"] | None, Doc("Only this store.")] = None
    root: Annotated[str | None, Doc("Check this Agent Memory folder instead.")] = None


class CoreCheckResult(Result):
    findings: list[CoreFinding]
    text_: Annotated[str, Doc("The root files as one text.")]
    tokens: int
    budget: int
    files: list[CompiledFile]

    def text(self) -> str:
        return "\n".join(map(CoreFinding.item, self.findings)) or "Every folder has an index, and every link holds."

    def failure(self) -> HoldfastError | None:
        if not self.findings:
            return None
        message = f"core memory has {counted(len(self.findings), 'fault')}"
        return HoldfastError("CHECK_FAILED", message, "each finding says how to mend it.")


@operation(effect=Effect.READ, example="holdfast core check")
def core_check(workspace: Workspace, request: CoreCheck) -> CoreCheckResult:
    stores = chosen_stores(workspace, request.scope, request.root)
    # An attached store is its owner's to mend, so it is checked only when it is asked for.
    checked = [store for store in stores if store.scope != "attached" or request.scope or request.root]
    findings = [finding for store in checked for finding in findings_in(workspace, store)]
    files = core_files(workspace, stores)
    compiled = render_core(files, core_folders(workspace, stores))
    tokens = estimate(compiled)
    if tokens > (budget := workspace.settings.core.budget):
        message = f"core memory takes {tokens:,} tokens of {budget:,}"
        findings.append(CoreFinding("CORE_BUDGET_EXCEEDED", message, ADVICE))
    return CoreCheckResult(findings, compiled, tokens, budget, compiled_files(files))
