// Keyboard shortcuts. Everything can also be reached with Tab and Enter.

import { link } from "./address.js";
import { h } from "./dom.js";
import { dialog, facts } from "./parts.js";

export function help() {
  const box = dialog(
    "Keyboard",
    facts({
      "1 to 6": "Timeline, sessions, cost, memory, health, files",
      "j, k": "Next and previous row; in a list, also ↓ and ↑",
      "/": "Search this view, or else memory",
      t: "Light or dark",
      Esc: "Close a dialog, or leave a field",
    }),
    h(".buttons", h("button", { onclick: () => box.close() }, "Close")),
  );
}

function step(by) {
  const rows = [...document.querySelectorAll(".row")];
  const row = rows[rows.findIndex((one) => one.ariaCurrent === "true") + by];
  row?.focus();
  row?.click();
}

function search() {
  const focus = () => document.querySelector("input[type=search]")?.focus();
  if (document.querySelector("input[type=search]")) return focus();
  addEventListener("hashchange", focus, { once: true });
  location.hash = link("memory");
}

export function listen(views, switchTheme) {
  const keys = { j: () => step(1), k: () => step(-1), "/": search, t: switchTheme, "?": help };
  for (const [n, view] of views.entries()) keys[n + 1] = () => (location.hash = link(view));
  const inList = { ...keys, ArrowDown: keys.j, ArrowUp: keys.k };
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
    if (target.matches("input, textarea")) {
      if (key === "Escape") target.blur();
      return;
    }
    const action = (target.matches(".row") ? inList : keys)[key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
