// Filters, search boxes and pagers. Each shows one field of the address, and changes it.

import { field, go } from "./address.js";
import { h } from "./dom.js";
import { follow } from "./live.js";

export const FROM_THE_TOP = { id: "", pages: "" };

/** The field's value if `labels` has it, and otherwise the first of theirs. */
export const chosen = (name, labels) =>
  Object.hasOwn(labels, field(name)) ? field(name) : Object.keys(labels)[0];

/** A row of buttons, one of them pressed. A press also sets the fields in `also`. */
export function choice(label, name, labels, also = {}) {
  const values = Object.keys(labels);
  const buttons = values.map((value, n) =>
    h("button", { onclick: () => go({ ...also, [name]: n ? value : "" }) }, labels[value]),
  );
  return follow(h(".choice", { role: "group", "aria-label": label }, buttons), () => {
    for (const [n, button] of buttons.entries())
      button.ariaPressed = values[n] === chosen(name, labels);
  });
}

export function searchBox(label) {
  let timer;
  function search() {
    timer = undefined;
    if (input.isConnected) go({ ...FROM_THE_TOP, q: input.value.trim() }, Boolean(field("q")));
  }
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, 250);
  };
  const input = h("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    maxlength: 2000,
    oninput,
  });
  return follow(input, () => {
    if (!timer && input.value.trim() !== field("q")) input.value = field("q");
  });
}

/** The field holds where each page after the first began. */
const trail = (name) => field(name).split(",").filter(Boolean);
export const pageStart = (name = "pages") => trail(name).at(-1) ?? "";

export function pager(next, name = "pages", [back, on] = ["Newer", "Older"]) {
  const starts = trail(name);
  if (!starts.length && !next) return null;
  const button = (text, key, enabled, wanted) => {
    const onclick = async ({ currentTarget }) => {
      const scroller = currentTarget.closest(".rows, .detail");
      await go({ [name]: wanted.join(",") });
      scroller.scrollTo(0, 0);
      scrollTo(0, 0);
    };
    return h("button", { disabled: !enabled, "data-key": key, onclick }, text);
  };
  return h(
    ".pager",
    button(back, "back", starts.length > 0, starts.slice(0, -1)),
    h("span.muted", `Page ${starts.length + 1}`),
    button(on, "on", Boolean(next), [...starts, next]),
  );
}
