// A key presses whatever carries it in `data-key`, so the keyboard does nothing that the page does not show.
"use strict";

{
  const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";

  // Keys count only on the page that they are meant for. None does while the next page loads, or in that page's first
  // moment, as the browser drops those in between. Whoever was typing all the while has to pause first.
  const [FIRST_MOMENT, PAUSE, LONGEST_LOAD] = [300, 800, 30_000];
  const root = document.documentElement.dataset;
  let leaving = false;
  let timer;
  const listenAfter = (delay) => {
    delete root.listening;
    clearTimeout(timer);
    timer = setTimeout(() => {
      leaving = false;
      delete sessionStorage.typing;
      root.listening = "";
    }, delay);
  };
  const arrive = () => {
    leaving = false;
    listenAfter(sessionStorage.typing ? PAUSE : FIRST_MOMENT);
  };
  const leave = () => {
    if (document.querySelector("[data-unsaved]")) return; // The browser asks first, and one may stay.
    leaving = true;
    listenAfter(LONGEST_LOAD);
  };
  arrive();
  addEventListener("pageshow", (event) => event.persisted && arrive());
  for (const name of ["beforeunload", "submit"]) addEventListener(name, leave);

  // Moving and entering a field decide nothing, so they need not wait for the first moment to pass.
  const isTooEarly = (event, control) => {
    if ("listening" in root || (event.key.length > 1 && event.key !== "Enter")) return false;
    const moves = "jk".includes(event.key);
    if (!leaving && !sessionStorage.typing && (moves || control?.matches(FIELDS))) return false;
    if (!moves) sessionStorage.typing = "yes";
    if (!leaving) listenAfter(PAUSE);
    return true;
  };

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
      if (control.matches("a[href]:not([href^='#'])")) leave();
      control.click();
    }
  };

  const walkRows = (step) => {
    const rows = [...document.querySelectorAll("[data-rows] > li")];
    const at = rows.findIndex((row) => row.contains(document.activeElement));
    const row = rows[at < 0 ? 0 : at + step];
    if (!row) return;
    const place = row.querySelector("[data-row-stop]") ?? row.querySelector("a, button") ?? row;
    if (place === row) row.tabIndex = -1;
    place.focus();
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
    if (event.key === "Escape" && leaving) {
      window.stop();
      arrive();
    }
    if (event.target.matches(FIELDS)) return inField(event);
    // After a refusal the focus is on its message, and the editor's keys have to work from there too.
    const isSave = event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.target.matches("a, button");
    if (isSave && "listening" in root && !event.repeat) {
      return document.querySelector(`.editor button[value=${event.shiftKey ? "approve" : "save"}]`)?.click();
    }
    const withCommand = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (withCommand || root.keys === "off") return;
    // A key that is held down may move through the list, but must not decide on what nobody has read.
    if (event.repeat && !"jk".includes(event.key)) return;
    if (event.key !== "?" && document.querySelector(":popover-open")) return;
    const control = [...document.querySelectorAll("[data-key]")].find(
      (each) => each.dataset.key === event.key && (each.offsetParent || each.popoverTargetElement),
    );
    if (isTooEarly(event, control)) {
      event.preventDefault();
    } else if (control) {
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
