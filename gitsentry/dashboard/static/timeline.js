// What happened, newest first, with each save point's diff.

import { ask, readOnly } from "./api.js";
import { budget } from "./cost.js";
import { files } from "./diff.js";
import { fill, h, icon } from "./dom.js";
import { ago, clock, count, day, dotted, moment, plural, spent } from "./format.js";
import {
  choice,
  empty,
  facts,
  link,
  loader,
  pager,
  prose,
  redraw,
  split,
  tag,
  tile,
} from "./parts.js";
import { restoreButton } from "./restore.js";

const KINDS = {
  savepoint: ["Save point", "info"],
  restore: ["Restore", "good"],
  risk: ["Risk", "warn"],
  block: ["Blocked", "bad"],
  override: ["Override", "warn"],
  handoff: ["Handoff", "note"],
};
const FILTERS = [
  [undefined, "All"],
  [["savepoint", "restore"], "Save points"],
  [["risk"], "Risks"],
  [["block", "override"], "Blocks"],
  [["handoff"], "Handoffs"],
];
const ACTIONS = { save: "Saved first, then allowed", ask: "You were asked", deny: "Refused" };

export function timeline(root, fields, summary) {
  const session = fields.get("session") ?? "";
  let kinds;
  let trail = [""];
  let anew = false;
  let reloadDetails;

  const filter = choice("Show", FILTERS, kinds, (chosen) => {
    [kinds, trail, anew] = [chosen, [""], true];
    load();
  });
  const only =
    session && h("p.only", `Session ${session}`, h("a", { href: link("timeline") }, "Show all"));
  const panes = split(h(".bar", filter, only), (event, box) => {
    reloadDetails = details(event, box);
  });
  const load = loader(
    panes.rows,
    async () => ({ ...(await ask("timeline", { kinds, session, before: trail.at(-1) })), kinds }),
    ({ items, next }) => {
      panes.offer(items, anew);
      anew = false;
      if (!items.length) return nothing(kinds || session);
      return [items.map((event, n) => row(panes, event, items[n - 1])), pager(trail, next, load)];
    },
  );
  const strip = h(".tiles");
  fill(root, strip, panes.element);
  return () => {
    redraw(strip, tiles(summary()));
    return Promise.all([load(), reloadDetails?.()]);
  };
}

const nothing = (filtered) =>
  filtered
    ? empty("ok", "None of these", "Nothing of this kind has been recorded.")
    : empty(
        "savepoint",
        "Nothing has happened yet",
        "Run `git sentry init --agent claude` and start your agent. Save points, risks, blocks and " +
          "handoffs appear here as it works. `git sentry checkpoint` takes a save point now.",
      );

function tiles({ session, month, point, recent }) {
  const most = (n) => (n >= 1000 ? "1,000+" : count(n));
  return [
    session
      ? tile(
          "Last session",
          h(
            "a",
            { href: link("sessions", { id: session.id }), "data-key": "last" },
            plural(session.calls, "tool call"),
          ),
          dotted(session.name, spent(session), ago(session.last_activity)),
        )
      : tile("Last session", "None yet", "No agent has been recorded"),
    budget(month),
    tile(
      "Last 24 hours",
      `${most(recent.block)} blocked`,
      `${most(recent.risk)} risky ${recent.risk === 1 ? "action" : "actions"} caught`,
    ),
    point
      ? tile("Last save point", ago(point.time), dotted(point.id, point.branch))
      : tile("Last save point", "None yet", "Nothing can be taken back yet"),
  ];
}

function headline({ kind, text, data }) {
  const said = kind === "handoff" && (data?.summary || data?.goal);
  return String(said || text).slice(0, 300);
}

function row(panes, event, newer) {
  const [name, tone] = KINDS[event.kind];
  const about = event.kind === "savepoint" ? event.data?.id : ACTIONS[event.data?.action];
  return [
    (!newer || day(newer.time) !== day(event.time)) && h("h3.day", day(event.time)),
    panes.row(
      event,
      h(`span.badge.${tone}`, icon(event.kind)),
      h("span.main", h("span.title", headline(event)), h("span.muted", dotted(name, about))),
      h("time.muted", clock(event.time)),
    ),
  ];
}

/** Returns the function that brings them up to date, if they can change. */
function details(event, box) {
  const [name, tone] = KINDS[event.kind];
  const { data = {}, session } = event;
  const replay =
    session && h("a", { href: link("sessions", { id: session }) }, "Replay the session");
  const top = h(".meta", tag(name, tone), h("span.muted", moment(event.time)), replay);
  if (event.kind === "savepoint") return savePoint(event, top, box);
  const wayBack = event.kind === "restore" ? data.before : data.savepoint;
  const label = event.kind === "restore" ? "Take this back" : "Restore its save point";
  const listed = (names) => Array.isArray(names) && names.length > 0 && names.join("\n");
  fill(
    box,
    h("header", top, wayBack && restoreButton(label, String(wayBack))),
    h("p.stored", event.text),
    facts({
      Outcome: ACTIONS[data.action],
      "Risk score": data.score && `${data.score} of 10`,
      Tool: data.tool,
      Severity: event.severity,
      "Safety branch": listed(data.branches),
      Files: listed(event.files),
      Commit: event.commit?.slice(0, 12),
      Author: event.author,
      Record: event.id,
    }),
  );
}

function savePoint(event, top, box) {
  const id = String(event.data?.id);
  const actions = h("div");
  const body = h(".stack");
  let against = "previous";
  const restoreFile = ({ path, was }) =>
    against === "now" &&
    restoreButton("Restore this file", id, { paths: was ? [was, path] : [path] });
  const load = loader(
    body,
    async () => ({ ...(await ask("diff", { id, against })), against }),
    (found) => {
      const { here, point } = found;
      if (here && !actions.firstChild)
        fill(actions, restoreButton("Restore", id, { look: "primary" }));
      return [
        !here &&
          h(
            "p.notice.warn",
            prose(
              `It was taken elsewhere. \`git sentry restore ${id} --force\` puts its files here.`,
            ),
          ),
        point.skipped.length > 0 && h("p.notice.warn", `Not covered: ${point.skipped.join(", ")}`),
        !found.total && h("p.muted", unchanged(found)),
        files(found, { id, against }, restoreFile),
      ];
    },
  );
  const sides = [
    ["previous", "What led to it"],
    ["now", "What changed since"],
  ];
  const compare = choice("Compare", sides, against, (side) => {
    against = side;
    load();
  });
  load();
  fill(box, h("header", h("div", top, h("h2", event.text)), actions), !readOnly && compare, body);
  return () => against === "now" && load();
}

function unchanged({ first, against }) {
  if (first) return "This is the oldest save point, so there is none to compare it with.";
  return against === "now"
    ? "The files are as they were at this save point."
    : "No file differs from the save point before.";
}
