// Conveniences for forms, all of which work without them.
"use strict";

// Ticks last while one moves through the list, though each step loads a page. Each keeps the version that it was
// made on, until its item is open again.
for (const list of document.querySelectorAll("[data-selection]")) {
  const boxes = [...list.querySelectorAll("[name=id]")];
  const all = list.querySelector("[data-tick-all]");
  const name = `ticked ${location.pathname}`;
  const version = (box) => list.elements[`version-${box.value}`];
  const update = () => {
    const ticked = boxes.filter((box) => box.checked);
    sessionStorage[name] = JSON.stringify(Object.fromEntries(ticked.map((box) => [box.value, version(box).value])));
    all.checked = ticked.length === boxes.length;
    all.indeterminate = ticked.length > 0 && !all.checked;
    list.querySelector("[data-ticked]").textContent = `${ticked.length} ticked`;
  };
  const earlier = JSON.parse(sessionStorage[name] ?? "{}");
  for (const box of boxes.filter((each) => Object.hasOwn(earlier, each.value))) {
    box.checked = true;
    if (!box.closest(".current")) version(box).value = earlier[box.value];
  }
  // What was chosen for the ticked lasts as long as they do.
  const fields = [...list.querySelectorAll(".bulk :is(input, select)")];
  const state = (field) => (field.type === "checkbox" ? "checked" : "value");
  const chosen = JSON.parse(sessionStorage[`for ${name}`] ?? "{}");
  for (const field of boxes.some((box) => box.checked) ? fields : []) field[state(field)] ||= chosen[field.name] ?? "";
  const keep = () => {
    const values = fields.map((field) => [field.name, field[state(field)]]);
    sessionStorage[`for ${name}`] = JSON.stringify(Object.fromEntries(values));
  };
  list.addEventListener("input", keep);
  keep();
  list.addEventListener("change", (event) => {
    if (event.target === all) for (const box of boxes) box.checked = all.checked;
    update();
  });
  update();
  const current = list.querySelector(".current");
  current.parentElement.scrollTop = current.offsetTop - current.parentElement.clientHeight / 3;
}

// The scope chosen for a proposal and the reason typed for it last while it is in the list. The list shows that scope,
// and approving the ticked uses it.
for (const form of document.querySelectorAll("[data-open]:has([name=reason])")) {
  const earlier = JSON.parse(sessionStorage.proposals ?? "{}");
  const listed = [...document.querySelectorAll("[data-own]")].map((field) => [field.name.slice("scope-".length), field]);
  const kept = Object.fromEntries(listed.map(([id]) => [id, earlier[id] ?? {}]));
  const [open, own] = [kept[form.dataset.open], document.querySelector(".current [data-own]").dataset.own];
  const { scope, reason } = form.elements;
  if (scope?.value === own && open.scope) scope.value = open.scope;
  reason.value ||= open.reason ?? "";
  const update = () => {
    Object.assign(open, { scope: scope?.value === own ? undefined : scope?.value, reason: reason.value });
    sessionStorage.proposals = JSON.stringify(kept);
    for (const [id, field] of listed) {
      field.value = kept[id].scope ?? field.dataset.own;
      const isUsual = field.value === "project" && !kept[id].scope;
      field.parentElement.querySelector("[data-scope]").textContent = isUsual ? "" : ` · ${field.value}`;
    }
  };
  form.addEventListener("input", update);
  update();
  // The editor has a scope of its own, which starts from this one and then takes its place.
  form.querySelector("[value=edit]")?.addEventListener("click", () => {
    sessionStorage.proposals = JSON.stringify({ ...kept, [form.dataset.open]: { reason: reason.value } });
  });
}

for (const editor of document.querySelectorAll("[data-preview]")) {
  let waiting, latest;
  const refresh = async () => {
    const body = (latest = new URLSearchParams(new FormData(editor)));
    body.set("do", "preview");
    const response = await fetch(editor.dataset.preview, { method: "POST", body });
    const html = await response.text();
    if (response.ok && body === latest) document.getElementById("preview").innerHTML = html;
  };
  // A draft lasts as long as the tab, so it outlives a server that has stopped. It keeps the version that it began on.
  const draft = `draft ${location.pathname}`;
  const keep = () => (sessionStorage[draft] = JSON.stringify([...new FormData(editor)]));
  if ("unsaved" in editor.dataset) {
    keep();
  } else if (sessionStorage[draft]) {
    for (const [name, value] of JSON.parse(sessionStorage[draft])) {
      const field = editor.elements[name];
      if (!field || field.value === value || name === "report") continue; // The draft may have answered another.
      field.value = value;
      field.closest("details")?.setAttribute("open", "");
    }
    editor.dataset.unsaved = "";
    document.querySelector("[data-restored]").hidden = false;
    refresh();
  }
  editor.addEventListener("input", () => {
    editor.dataset.unsaved = "";
    keep();
    clearTimeout(waiting);
    waiting = setTimeout(refresh, 150);
  });
  // Only saving and Cancel leave typed text behind without asking.
  const release = () => delete editor.dataset.unsaved;
  editor.addEventListener("submit", release);
  editor.querySelector("[data-cancel]").addEventListener("click", () => {
    release();
    delete sessionStorage[draft];
  });
  addEventListener("beforeunload", (event) => "unsaved" in editor.dataset && event.preventDefault());
  for (const suggestion of editor.querySelectorAll("[data-add-anchor]")) {
    suggestion.addEventListener("click", () => {
      const anchors = editor.elements.anchors;
      anchors.value = `${anchors.value.trim()}\n${suggestion.textContent}`.trim();
      anchors.focus();
      anchors.dispatchEvent(new Event("input", { bubbles: true }));
      suggestion.remove();
    });
  }
}

// A form from before a restart goes to the same page again, with the new launch's token.
for (const form of document.querySelectorAll("[data-resend]")) {
  form.addEventListener("submit", () => {
    const target = new URL(form.action);
    target.searchParams.set("token", new URL(form.querySelector("[data-address]").value).searchParams.get("token"));
    form.action = target;
  });
}

// A form that is answered with a note has been saved, and its draft is done with.
if (document.querySelector(".done [role=status]")) delete sessionStorage[`draft ${sessionStorage.sent}`];
delete sessionStorage.sent;

// A second press before the next page arrives would repeat the action, and hide its Undo behind a refusal.
{
  let sentAt = -Infinity;
  addEventListener("pageshow", () => (sentAt = -Infinity));
  addEventListener("submit", (event) => {
    if (event.target.method !== "post") return;
    if (event.timeStamp - sentAt < 5000) return event.preventDefault();
    sentAt = event.timeStamp;
    sessionStorage.sent = location.pathname;
  });
}
