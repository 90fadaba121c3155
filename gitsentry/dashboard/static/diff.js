// Showing changed files.

import { ask } from "./api.js";
import { fill, h } from "./dom.js";
import { count, plural } from "./format.js";
import { loaded, tag } from "./parts.js";

const TONES = { added: "good", deleted: "bad", modified: "info", renamed: "info" };
const LINES = { "+": "plus", "-": "minus", " ": "same", "@": "gap" };

export const status = (name) => tag(name, TONES[name]);

/** `request` is what `found` answers. `action` makes a button for a file. */
export function files(found, request, action = () => null) {
  const rest = found.total - found.files.length;
  return [
    found.files.map((file) => fileBox(file, request, action)),
    rest > 0 && h("p.muted", `And ${plural(rest, "more file")}.`),
  ];
}

function fileBox(file, request, action) {
  const body = h("div", file.lines && content(file, action));
  const ontoggle = () => {
    if (body.firstChild) return;
    const fetch = () => ask("diff", { ...request, path: file.path });
    fill(
      body,
      loaded(fetch, (found) => found.files.map((one) => content(one, action))),
    );
  };
  return h(
    "details.file",
    { open: file.lines !== null, ontoggle: file.lines ? null : ontoggle },
    h(
      "summary",
      h("span.path", file.was && `${file.was} → `, file.path),
      file.added > 0 && h("span.added", `+${count(file.added)}`),
      file.removed > 0 && h("span.removed", `−${count(file.removed)}`),
      status(file.status),
    ),
    body,
  );
}

function content(file, action) {
  const button = action(file);
  return [
    file.lines.length > 0 && h(".lines", file.lines.map(line)),
    (file.note || button) && h(".foot", h("span.muted", file.note), button),
  ];
}

const line = ([mark, old, now, text]) =>
  h(
    `.line.${LINES[mark]}`,
    h("span.number", old),
    h("span.number", now),
    h("span.mark", mark === "@" ? "⋯" : mark),
    h("span.text", text),
  );
