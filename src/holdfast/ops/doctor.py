"""Check that everything Holdfast relies on works, and say how to fix what does not."""

from holdfast.health import Check, run_checks
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Request, Result
from holdfast.model.text import counted
from holdfast.ops.operation import Effect, operation
from holdfast.workspace import Workspace


class Doctor(Request):
    pass


class Diagnosis(Result):
    checks: list[Check]

    def text(self) -> str:
        return "\n".join(check.line() for check in self.checks)

    def failure(self) -> HoldfastError | None:
        failed = [check for check in self.checks if not check.ok]
        if not failed:
            return None
        message = f"{counted(len(failed), 'check')} failed: {', '.join(dict.fromkeys(each.name for each in failed))}"
        return HoldfastError("CHECK_FAILED", message, failed[0].hint or "see the list of checks.")


@operation(effect=Effect.READ, example="holdfast doctor")
def doctor(workspace: Workspace, request: Doctor) -> Diagnosis:
    return Diagnosis(run_checks(workspace))
