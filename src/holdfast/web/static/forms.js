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
  list.addEventListener("change", (event) => {
    if (event.target === all) for (const box of boxes) box.checked = all.checked;
    update();
  });
  update();
  const current = list.querySelector(".current");
  current.parentElement.scrollTop = current.offsetTop - current.parentElement.clientHeight / 3;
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
  editor.addEventListener("input", () => {
    editor.dataset.unsaved = "";
    clearTimeout(waiting);
    waiting = setTimeout(refresh, 150);
  });
  // Only saving and Cancel leave typed text behind without asking.
  const release = () => delete editor.dataset.unsaved;
  editor.addEventListener("submit", release);
  editor.querySelector("[data-cancel]").addEventListener("click", release);
  addEventListener("beforeunload", (event) => "unsaved" in editor.dataset && event.preventDefault());
  for (const suggestion of editor.querySelectorAll("[data-add-anchor]")) {
    suggestion.addEventListener("click", () => {
      const anchors = editor.elements.anchors;
      anchors.value = `${anchors.value.trim()}\n${suggestion.textContent}`.trim();
      anchors.focus();
      suggestion.remove();
    });
  }
}

// A second press before the next page arrives would repeat the action, and hide its Undo behind a refusal.
{
  let sentAt = -Infinity;
  addEventListener("pageshow", () => (sentAt = -Infinity));
  addEventListener("submit", (event) => {
    if (event.target.method !== "post") return;
    if (event.timeStamp - sentAt < 5000) event.preventDefault();
    else sentAt = event.timeStamp;
  });
}
