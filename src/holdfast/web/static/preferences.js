// Runs before the page is drawn, so that a chosen theme never flashes.
"use strict";

{
  const root = document.documentElement.dataset;
  root.script = "";
  for (const name of ["theme", "keys"]) {
    if (localStorage[name]) root[name] = localStorage[name];
  }

  addEventListener("DOMContentLoaded", () => {
    document.querySelector("[data-switch-theme]")?.addEventListener("click", () => {
      const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      localStorage.theme = root.theme = isDark ? "light" : "dark";
    });
    const keys = document.querySelector("[data-switch-keys]");
    if (keys) {
      keys.checked = root.keys !== "off";
      keys.addEventListener("change", () => (localStorage.keys = root.keys = keys.checked ? "on" : "off"));
    }
  });
}
