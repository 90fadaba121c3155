// The address says what is shown: the view, its filter and query, the page and the chosen row.

import { refresh } from "./live.js";

export function link(view, fields = {}) {
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value));
  return `#/${view}${query.size ? "?" : ""}${query}`;
}

export const view = () => location.hash.match(/^#\/(\w+)/)?.[1] ?? "timeline";
const fields = () => new URLSearchParams(location.hash.match(/\?(.*)/)?.[1]);
export const field = (name) => fields().get(name) ?? "";

/** Changes some fields; an empty one is removed. With `replace`, Back skips the present state. */
export function go(changes, replace = false) {
  const next = link(view(), { ...Object.fromEntries(fields()), ...changes });
  if (next !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", next);
  return refresh();
}
