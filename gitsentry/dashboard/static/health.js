// Whether the protection works: the level, context, sync, the chain, hooks, and plugins' panels.

import { fill, h, icon } from "./dom.js";
import { ago, compact, count, plural } from "./format.js";
import { checked } from "./live.js";
import { card, meter, prose, table, tile } from "./parts.js";

const LEVELS = ["Save points", "Context health", "Standing orders", "Small bets", "Everything"];
const LOOKS = { fail: ["block", "bad"], warn: ["risk", "warn"], ok: ["ok", "good"] };

export function health(root) {
  // The checks and the panels start processes, so they run on arrival and on request.
  const slow = { repeat: false };
  const drawPanels = (all) => {
    panels.hidden = !all.length;
    return h(".cards", all.map(panel));
  };
  const panels = checked("panels", {}, drawPanels, slow);
  panels.hidden = true;
  fill(
    root,
    checked("health", {}, drawState),
    card("Hooks, chain and stores", checked("checks", {}, drawChecks, slow)),
    panels,
  );
}

function drawState({ level, unsaved, warnings, context, sync }) {
  return [
    h(
      ".tiles",
      tile(
        "Level in force",
        [`${level}`, h("small", ` of 5 · ${LEVELS[level - 1]}`)],
        "Secrets are blocked at every level",
      ),
      contextTile(context),
      syncTile(sync),
      unsaved === null
        ? tile("Since the last save point", "None yet", "No save point is taken")
        : tile(
            "Since the last save point",
            unsaved ? plural(unsaved, "file") : "No change",
            unsaved ? "changed, not saved yet" : "All is saved",
          ),
    ),
    [...warnings, ...(context?.signs ?? [])].map((text) => h("p.notice.warn", prose(text))),
  ];
}

function contextTile(context) {
  if (!context) return tile("Context", "No session", "Measured while an agent works");
  const { percent, tokens, window, estimated, state } = context;
  return tile(
    "Context",
    [
      `${estimated ? "about " : ""}${percent}%`,
      h("small", ` · ${compact(tokens)} of ${compact(window)}`),
    ],
    meter(percent / 100, { full: "bad", filling: "warn" }[state]),
  );
}

function syncTile({ configured, url, pending, last_sync, last_error }) {
  if (!configured) return tile("Sync", "Off", prose("`git sentry sync init URL`"));
  if (last_error) return tile("Sync", "Failing", prose(last_error));
  const state = pending ? `${count(pending)} to send` : "Up to date";
  return tile("Sync", state, `${last_sync ? ago(last_sync) : "Never synced"} · ${url}`);
}

function drawChecks({ checks }) {
  const row = ({ name, status, detail, remedy }) =>
    h(
      "li",
      h(
        `span.badge.${LOOKS[status][1]}`,
        { role: "img", "aria-label": status },
        icon(LOOKS[status][0]),
      ),
      h("b", name),
      h("div", prose(detail), status !== "ok" && remedy && h("p.muted", prose(remedy))),
    );
  const worstFirst = Object.keys(LOOKS).flatMap((status) =>
    checks.filter((c) => c.status === status),
  );
  return h("ul.checks", worstFirst.map(row));
}

function panel({ title, columns, rows, total, error }) {
  if (error) return card(title, h("p.problem", `This plugin failed: ${error}`));
  const rest = total - rows.length;
  return card(
    title,
    table(columns, rows),
    rest > 0 && h("p.muted", `And ${plural(rest, "more row")}.`),
  );
}
