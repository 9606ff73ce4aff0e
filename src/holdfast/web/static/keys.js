// A key presses whatever carries it in `data-key`, so the keyboard does nothing that the page does not show.
"use strict";

{
  const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";

  const press = (control) => {
    if (control.matches(FIELDS)) {
      control.focus();
      control.select?.();
    } else if (control.role === "radiogroup") {
      const choices = [...control.querySelectorAll("input")];
      const next = choices[(choices.findIndex((choice) => choice.checked) + 1) % choices.length];
      next.click();
      next.focus();
    } else {
      control.click();
    }
  };

  const walkRows = (step) => {
    const rows = [...document.querySelectorAll("[data-rows] > li")];
    const at = rows.findIndex((row) => row.contains(document.activeElement));
    rows[at < 0 ? 0 : at + step]?.querySelector("a, button")?.focus();
  };

  const inField = (event) => {
    const field = event.target;
    const withCommand = event.ctrlKey || event.metaKey;
    if (event.key === "Escape") {
      field.blur();
    } else if (event.key === "Enter" && "enterMovesOn" in field.dataset) {
      event.preventDefault();
      const fields = [...field.form.querySelectorAll(`[name=${field.name}]`)];
      fields[fields.indexOf(field) + 1].focus();
    } else if (event.key === "Enter" && (field.dataset.enter || (withCommand && field.form?.matches(".editor")))) {
      event.preventDefault();
      const action = field.dataset.enter ?? (event.shiftKey ? "approve" : "save");
      field.form?.querySelector(`button[value=${action}]`)?.click();
    }
  };

  addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.target.matches(FIELDS)) return inField(event);
    const withCommand = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (withCommand || document.documentElement.dataset.keys === "off") return;
    // A key that is held down may move through the list, but must not decide on what nobody has read.
    if (event.repeat && !"jk".includes(event.key)) return;
    if (event.key !== "?" && document.querySelector(":popover-open")) return;
    const control = [...document.querySelectorAll("[data-key]")].find(
      (each) => each.dataset.key === event.key && (each.offsetParent || each.popoverTargetElement),
    );
    if (control) {
      event.preventDefault();
      press(control);
    } else if (event.key === "j" || event.key === "k") {
      walkRows(event.key === "j" ? 1 : -1);
    }
  });

  for (const control of document.querySelectorAll("[data-key]")) control.ariaKeyShortcuts = control.dataset.key;
  // A message that is there when a page loads is not read out, unless it has the focus.
  document.querySelector("[data-announce]")?.focus();
}
