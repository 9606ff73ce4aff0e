"""What `check --docs` found, for a terminal, for GitHub's annotations and for a pull request."""

from holdfast.model.errors import HoldfastError
from holdfast.model.references import DeadReference
from holdfast.model.text import counted, one_line
from holdfast.standing.escaping import annotation_data, annotation_property, table_cell
from holdfast.standing.report import CheckResult

_MOST_ROWS = 100


class DocumentsResult(CheckResult):
    """`checked` counts documents, and `stale` the dead references that are left in them."""

    def failure(self) -> HoldfastError | None:
        if not (self.strict and self.stale):
            return None
        hint = "`holdfast check --docs --fix` rewrites what moved. Correct the rest in an editor."
        return HoldfastError("CHECK_FAILED", f"the documents have {counted(self.stale, 'dead reference')}", hint)

    def text(self) -> str:
        lines = [f"- {one_line(each.path)}:{each.line} {each.sentence()}" for each in self.documents or ()]
        return "\n".join([self._summary(), *[""] * bool(lines), *lines, *self._advice()])

    def github(self) -> str:
        return "\n".join([*map(self._command, self.documents or ()), self._summary()])

    def markdown(self) -> str:
        rows = [
            f"| {table_cell(each.path)}:{each.line} | {table_cell(each.reference)} | {each.state} "
            f"| {table_cell(each.now or '')} | {(each.commit or '')[:8]} |"
            for each in self.documents or ()
        ]
        table = ["", "| Document | Reference | State | Now | Commit |", "|---|---|---|---|---|", *rows[:_MOST_ROWS]]
        more = ["", f"And {len(rows) - _MOST_ROWS:,} more."] if len(rows) > _MOST_ROWS else []
        return "\n".join(["### Holdfast", "", self._summary(), *(table if rows else []), *more, *self._advice()])

    def _summary(self) -> str:
        found = counted(len(self.documents), "dead reference") if self.documents else "no dead reference"
        since = f" from the change since {self.since[:8]}" if self.since else ""
        return f"Checked {counted(self.checked, 'document')}: {found}{since}."

    def _advice(self) -> list[str]:
        if fixed := sum(each.fixed for each in self.documents or ()):
            return ["", f"{'Would rewrite' if self.dry_run else 'Rewrote'} {counted(fixed, 'reference')}."]
        has_moved = any(each.replacement for each in self.documents or ())
        return ["", "With `--fix`, those that moved are rewritten."] * has_moved

    def _command(self, dead: DeadReference) -> str:
        level = "notice" if dead.fixed and not self.dry_run else "error" if self.strict else "warning"
        where = f"file={annotation_property(dead.path)},line={dead.line},title=Holdfast%3A dead reference"
        return f"::{level} {where}::{annotation_data(dead.sentence())}"
