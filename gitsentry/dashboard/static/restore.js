// Going back to a save point: first what would change, then the person's word.

import { ask, readOnly } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { dotted, moment, plural } from "./format.js";
import { dialog, problem, tag } from "./parts.js";

const LISTED = 200;

export function restoreButton(label, id, { paths = [], look = "" } = {}) {
  if (readOnly) return null;
  return h(`button.${look}`, { onclick: () => confirm(id, paths) }, icon("restore"), label);
}

async function confirm(id, paths) {
  const body = h(".stack", h("p.loading", "Working out what would change…"));
  const close = h("button", { autofocus: true, onclick: () => box.close() }, "Cancel");
  const buttons = h(".buttons", close);
  const box = dialog(`Restore save point ${id}`, body, buttons);

  async function carryOut({ currentTarget }) {
    currentTarget.remove();
    fill(body, h("p.loading", "Restoring…"));
    fill(close, "Close").focus();
    const done = await attempt(true);
    if (!done) return;
    const kept = done.saved && `Restored. The state before is save point ${done.saved}.`;
    fill(
      body,
      h("p.notice.good", { role: "status" }, kept || "Nothing had to change."),
      effects(done),
    );
    const back = () => {
      box.close();
      confirm(done.saved, paths);
    };
    if (done.saved) buttons.prepend(h("button", { onclick: back }, "Take this back"));
  }

  const attempt = (confirmed) =>
    ask("restore", { id, paths, confirmed }).catch((error) => void fill(body, problem(error)));

  const plan = await attempt(false);
  if (!plan) return;
  const changed = new Set([...plan.written, ...plan.removed, ...plan.staged]).size;
  fill(
    body,
    h("p.muted", dotted(plan.message, moment(plan.time))),
    plan.working.length > 0 &&
      h("p.notice.warn", `An agent (${plan.working[0]}) may still be at work here. Stop it first.`),
    h(
      "p",
      changed
        ? "The present state is saved first, so you can take this back. No branch moves."
        : "Nothing to change: the files are already as they were then.",
    ),
    effects(plan),
  );
  if (changed) {
    buttons.append(
      h("button.primary", { onclick: carryOut }, `Restore ${plural(changed, "file")}`),
    );
  }
}

function effects(result) {
  const said = result.dry_run ? ["restore", "remove"] : ["restored", "removed"];
  const items = [
    ...result.removed.map((path) => [said[1], "bad", path]),
    ...result.written.map((path) => [said[0], "info", path]),
    ...result.staged.map((path) => ["staged state", "", path]),
    ...Object.entries(result.left_alone).map(([path, why]) => [
      "left alone",
      "",
      `${path}: ${why}`,
    ]),
  ];
  return [
    items.length > 0 &&
      h(
        "ul.effects",
        items
          .slice(0, LISTED)
          .map(([what, tone, path]) => h("li", tag(what, tone), h("span.path", path))),
        items.length > LISTED &&
          h("li.muted", `And ${plural(items.length - LISTED, "more file")}.`),
      ),
    result.notes.map((note) => h("p", note)),
    result.move_back.map((command) =>
      h("p", "HEAD has moved since, and stays where it is. To move it back: ", h("code", command)),
    ),
  ];
}
