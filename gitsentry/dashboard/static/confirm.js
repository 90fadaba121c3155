// Changing files: first the list of what would change, then the person's word on that list.

import { link } from "./address.js";
import { ask, readOnly } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { dotted, moment, plural } from "./format.js";
import { refresh } from "./live.js";
import { dialog, fileName, problem, prose, tag } from "./parts.js";

const LISTED = 200;
const WORDS = {
  restore: ["Restore", "Restored", "the files are already as they were then"],
  take_back: ["Restore", "Restored", "its files are already as they were before it"],
  revert: ["Revert", "Reverted", "the files are already without it"],
};

function button(label, look, ...request) {
  if (readOnly) return null;
  const properties = { "data-key": label, onclick: () => confirm(...request) };
  return h(`button.${look}`, properties, icon("restore"), label);
}

export const restoreButton = (label, id, { paths = [], look = "" } = {}) =>
  button(label, look, `Restore save point ${id}`, "restore", { id, paths });

/** `saved` is the save point from just before the restore or revert. */
export const takeBackButton = (saved, look = "") =>
  button("Take this back", look, "Take this back", "take_back", { saved });

/** `what` is "step", "prompt" or "session". */
export const revertButton = (what, id, look = "") =>
  button(`Revert this ${what}`, look, `Revert this ${what}`, "revert", { [what]: id });

async function confirm(title, query, fields) {
  const [verb, done, nothing] = WORDS[query];
  const body = h(".stack", h("p.loading", "Working out what would change…"));
  const close = h("button", { autofocus: true, onclick: () => box.close() }, "Cancel");
  const proceed = h("button.primary", { disabled: true }, verb);
  const buttons = h(".buttons", close, proceed);
  for (const other of document.querySelectorAll("dialog")) other.close();
  const box = dialog(title, body, buttons);

  async function send(confirmed) {
    proceed.disabled = true;
    try {
      const result = await ask(query, { ...fields, confirmed });
      if (result.dry_run) return preview(result, confirmed);
      outcome(result);
    } catch (error) {
      fill(body, problem(error));
    }
    fill(close, "Close").focus();
  }

  function preview(plan, outdated) {
    const changed = new Set([...plan.written, ...plan.removed, ...(plan.staged ?? [])]).size;
    const verdict = changed
      ? "The present state is saved first, so you can take this back. No branch moves."
      : `Nothing to change: ${nothing}.`;
    fill(
      body,
      outdated &&
        h(
          "p.notice.warn",
          { role: "alert" },
          "Files changed while this was open, so nothing was done. This is the new list.",
        ),
      query === "restore" && h("p.muted", dotted(plan.message, moment(plan.time))),
      plan.steps && steps(plan.steps),
      plan.working.length > 0 &&
        h(
          "p.notice.warn",
          `An agent (${plan.working[0]}) may still be at work here. Stop it first.`,
        ),
      plan.conflicts?.length ? conflicts(plan.conflicts) : h("p", verdict),
      effects(plan),
    );
    fill(proceed, changed ? `${verb} ${plural(changed, "file")}` : verb).disabled = !changed;
    proceed.onclick = () => {
      close.focus();
      send(plan.listing);
    };
  }

  // The button that was pressed stays where it is, so that no other slides under the pointer.
  function outcome(result) {
    const saved = result.saved && ` The state before is save point ${result.saved}.`;
    fill(body, h("p.notice.good", { role: "status" }, `${done}.`, saved), effects(result));
    fill(proceed, done);
    if (result.saved) buttons.prepend(takeBackButton(result.saved, "apart"));
    refresh(true);
  }

  await send("");
}

const stepLink = ({ id, text }) =>
  h("a", { href: link("timeline", { id: `change:${id}` }) }, text.slice(0, 120));

function steps(all) {
  const rest = all.length - 5;
  return h(
    "ul.steps",
    all.slice(0, 5).map(({ text }) => h("li", text)),
    rest > 0 && h("li", `and ${plural(rest, "earlier step")}`),
  );
}

const conflicts = (all) =>
  h(
    ".notice.warn",
    h("p", "Later work is in the way, so nothing can be changed. Revert that first."),
    all.map(({ path, reason, later }) =>
      h(
        "p",
        fileName(path),
        `: ${reason}`,
        later.map((step) => [h("br"), stepLink(step)]),
      ),
    ),
  );

function effects(result) {
  const said = result.dry_run ? ["restore", "remove"] : ["restored", "removed"];
  const items = [
    ...result.removed.map((path) => [said[1], "bad", path]),
    ...result.written.map((path) => [said[0], "info", path]),
    ...(result.staged ?? []).map((path) => ["staged state", "", path]),
    ...Object.entries(result.left_alone).map(([path, why]) => ["left alone", "", path, why]),
  ];
  const item = ([what, tone, path, why]) =>
    h("li", tag(what, tone), fileName(path), why && h("span.muted", why));
  const list = h("ul.effects", items.slice(0, LISTED).map(item));
  const onclick = () => fill(list, items.map(item));
  if (items.length > LISTED) {
    const rest = `Show ${plural(items.length - LISTED, "more file")}`;
    list.append(h("li", h("button.small", { onclick }, rest)));
  }
  return [
    items.length > 0 && list,
    result.notes.map((note) => h("p", prose(note))),
    result.move_back?.map((command) =>
      h("p", "HEAD has moved since, and stays where it is. To move it back: ", h("code", command)),
    ),
  ];
}
