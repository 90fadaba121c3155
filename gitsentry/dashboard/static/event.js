// One event of the timeline: how it is named, and its details.

import { link } from "./address.js";
import { has, readOnly } from "./api.js";
import { restoreButton, revertButton, takeBackButton } from "./confirm.js";
import { choice, chosen } from "./controls.js";
import { files, leftOut } from "./diff.js";
import { fill, h } from "./dom.js";
import { dotted, moment, plural, sentence } from "./format.js";
import { checked, follow, live, loaded } from "./live.js";
import { credit, facts, prose, tag } from "./parts.js";
import { sessionLink } from "./sessions.js";

export const ACTIONS = {
  save: "Saved first, then allowed",
  ask: "You were asked",
  deny: "Refused",
};
const KINDS = {
  savepoint: ["Save point", "info"],
  restore: ["Restore", "good"],
  risk: ["Risk", "warn"],
  block: ["Blocked", "bad"],
  override: ["Override", "warn"],
  handoff: ["Handoff", "note"],
};
const SIDES = { previous: "What led to it", now: "What changed since" };

/** Its name, its tone and its icon. */
export function look({ kind, change }) {
  if (kind !== "change") return [...KINDS[kind], kind];
  if (change.cause === "person") return ["By hand", "", "person"];
  if (change.uncertain) return ["Cause uncertain", "warn", "change"];
  return [dotted(change.host, change.agent && "subagent", change.tool), "info", "change"];
}

/** A command's backticks are part of it; those of our own sentences only mark commands. */
const worded = ({ kind, data }, text) =>
  kind === "handoff" || data?.by === "breaker" || data?.reason === "breaker" ? prose(text) : text;

export function title(event) {
  const said = event.kind === "handoff" && (event.data?.summary || event.data?.goal);
  const unnamed = event.text.startsWith("Save point (") && event.led_to_it;
  return worded(
    event,
    String(said || (unnamed && `After: ${unnamed}`) || event.text).slice(0, 300),
  );
}

export const details = (id) => live("event", () => ({ id }), draw);

function draw(event) {
  const [name, tone] = look(event);
  const top = h(
    ".meta",
    tag(name, tone),
    h("span.muted", dotted(moment(event.time), credit(event))),
    event.recorded && has("replay", { id: event.session, offset: 0 })
      ? sessionLink(event.session, "Replay the session")
      : null,
  );
  return ({ change, savepoint, restore }[event.kind] ?? other)(event, top);
}

const header = (top, heading, ...actions) =>
  h("header", h("div", top, heading && h("h2", heading)), h(".buttons", actions));

/** A diff, unless this is an export that lacks it. */
const diff = (how, request, draw) =>
  has("diff", request) ? how("diff", request, draw) : leftOut();

function change({ change, text, prompt, session }, top) {
  const request = { id: change.id, against: "change" };
  const doubt = `The cause cannot be told for sure. At work: ${change.suspects.join(", ") || "no one"}.`;
  const draw = (found) => [files(found, request), found.note && h("p.muted", found.note)];
  return [
    header(top, text, change.here && revertButton("step", change.id, "primary")),
    prompt?.text && h(".prompt", h("b", "You asked"), h("p.stored", prose(prompt.text))),
    change.explanation &&
      h(".prompt.reply", h("b", "The agent said"), h("p.stored", prose(change.explanation))),
    change.uncertain && h("p.notice.warn", doubt),
    !change.here && h("p.notice", "It happened in another worktree, and can be reverted there."),
    diff(loaded, request, draw),
    change.here &&
      h(
        ".meta",
        prompt && revertButton("prompt", prompt.id),
        session && revertButton("session", session),
        restoreButton("Restore all to before it", change.before),
      ),
  ];
}

function savepoint(event, top) {
  const id = String(event.data?.id);
  const [actions, body] = [h("div"), h(".stack")];
  const elsewhere = `It was taken elsewhere. \`git sentry restore ${id} --force\` puts its files here.`;
  const restoreFile = ({ path, was }) =>
    restoreButton("Restore this file", id, { paths: was ? [was, path] : [path] });
  const draw = (found, request) => {
    const { here, point } = found;
    if (here && !actions.firstChild)
      fill(actions, restoreButton("Restore", id, { look: "primary" }));
    return [
      !here && h("p.notice.warn", prose(elsewhere)),
      point.skipped.length > 0 && h("p.notice.warn", `Not covered: ${point.skipped.join(", ")}`),
      !found.total && h("p.muted", unchanged(found.first, request.against)),
      files(found, request, request.against === "now" ? restoreFile : undefined),
    ];
  };
  let shown;
  follow(body, () => {
    const against = readOnly ? "previous" : chosen("against", SIDES);
    if (against !== shown)
      fill(body, diff(against === "now" ? checked : loaded, { id, against }, draw));
    shown = against;
  });
  return [
    header(top, worded(event, event.text), actions),
    !readOnly && choice("Compare", "against", SIDES),
    body,
  ];
}

function unchanged(first, against) {
  if (first) return "This is the oldest save point, so there is none to compare it with.";
  return against === "now"
    ? "The files are as they were at this save point."
    : "No file differs from the save point before.";
}

function restore(event, top) {
  const saved = String(event.data?.before);
  const request = { id: saved, against: "next" };
  return [
    header(top, event.text, takeBackButton(saved, "primary")),
    h("p.muted", `The state before is save point ${saved}.`),
    diff(loaded, request, (found) => files(found, request)),
  ];
}

function other(event, top) {
  const { data = {} } = event;
  const saved = !event.teammate && data.savepoint && String(data.savepoint);
  const listed = (names) => Array.isArray(names) && names.length > 0 && names.join("\n");
  return [
    header(top, null, saved && restoreButton("Restore its save point", saved)),
    h("p.stored", worded(event, event.text)),
    facts({
      Outcome: ACTIONS[data.action],
      "Save point": saved,
      "Risk score": data.score && `${data.score} of 10`,
      Tool: data.tool,
      Severity: event.severity && sentence(event.severity),
      "Safety branch": listed(data.branches),
      Files: listed(event.files),
      Commit: event.commit?.slice(0, 12),
      Author: event.author,
      Record: event.id,
    }),
    event.kind === "risk" && saved && !readOnly && aftermath(saved),
  ];
}

/** What a risky call deleted or overwrote, and the way back to it. */
function aftermath(id) {
  const request = { id, against: "next" };
  const restoreFile = ({ path, was, status }) =>
    status !== "added" && restoreButton("Restore this file", id, { paths: [was || path] });
  const draw = (found) => {
    const paths = found.files.filter((f) => f.status !== "added").map((f) => f.was || f.path);
    const whole = paths.length > 0 && found.total === found.files.length;
    return [
      h(
        ".meta",
        h("h3", found.total ? "What changed right after" : "No file has changed since"),
        h("a", { href: link("files", { show: "lost" }) }, "All lost files"),
        h("span.spacer"),
        whole &&
          restoreButton(`Bring back ${plural(paths.length, "file")}`, id, {
            paths,
            look: "primary",
          }),
      ),
      files(found, request, restoreFile),
    ];
  };
  return live("diff", () => request, draw);
}
