// Showing changed files.

import { link } from "./address.js";
import { readOnly } from "./api.js";
import { fill, h } from "./dom.js";
import { count, plural } from "./format.js";
import { loaded } from "./live.js";
import { fileName, tag } from "./parts.js";

const TONES = { added: "good", deleted: "bad", modified: "info", renamed: "info" };
const LINES = { "+": "plus", "-": "minus", " ": "same", "@": "gap", "\\": "remark" };
const MARKS = { "@": "⋯", "\\": "" };

export const status = (name) => tag(name, TONES[name]);
export const leftOut = () => h("p.muted", "The exported file does not hold these lines.");

/** `request` is what `found` answers. `action` makes a button for a file. */
export function files(found, request, action = () => null) {
  const rest = found.total - found.files.length;
  return [
    found.files.map((file) => fileBox(file, request, action)),
    rest > 0 && h("p.muted", `And ${plural(rest, "more file")}.`),
  ];
}

function fileBox(file, request, action) {
  const heading = [
    file.was && [fileName(file.was), "→"],
    fileName(file.path),
    h("span.spacer"),
    file.added > 0 && h("span.added", `+${count(file.added)}`),
    file.removed > 0 && h("span.removed", `−${count(file.removed)}`),
    status(file.status),
  ];
  if (readOnly && !file.lines) return h(".file", h(".heading", heading));
  const body = h("div", file.lines && content(file, action));
  const ontoggle = () => {
    const draw = (found) => found.files.map((one) => content(one, action));
    if (!body.firstChild) fill(body, loaded("diff", { ...request, path: file.path }, draw));
  };
  return h("details.file", { open: file.lines !== null, ontoggle }, h("summary", heading), body);
}

function content(file, action) {
  const button = action(file);
  const blame =
    !readOnly &&
    file.status !== "deleted" &&
    file.lines.length > 0 &&
    h("a", { href: link("files", { id: file.path }) }, "Who wrote each line");
  return [
    file.lines.length > 0 && h(".lines", file.lines.map(line)),
    (file.note || button || blame) && h(".foot", h("span.muted", file.note, " ", blame), button),
  ];
}

function line([mark, old, now, text, unseen]) {
  const end = "+-".includes(mark) ? text.trimEnd().length : text.length;
  return h(
    `.line.${LINES[mark]}`,
    h("span.number", old),
    h("span.number", now),
    h("span.mark", MARKS[mark] ?? mark),
    h(
      "span.text",
      text.slice(0, end),
      end < text.length && h("span.blank", text.slice(end)),
      unseen && h("span.unseen", unseen),
    ),
  );
}
