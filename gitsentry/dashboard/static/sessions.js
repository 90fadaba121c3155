// Recorded sessions, and those that are at work now.

import { field, link } from "./address.js";
import { has, readOnly } from "./api.js";
import { pageStart, pager, searchBox } from "./controls.js";
import { fill, h, icon } from "./dom.js";
import { ago, dollars, dotted, plural } from "./format.js";
import { live } from "./live.js";
import { card, empty, fileName, prose, tag } from "./parts.js";
import { replay, titleOf } from "./replay.js";
import { split } from "./split.js";

export const sessionLink = (id, text) =>
  has("replay", { id, offset: 0 })
    ? h("a", { href: link("sessions", { id }), "data-key": `session ${id}` }, text)
    : text;

/** What is left to do before a first session appears. */
export const toBegin = ({ agents, is_repository }) => {
  if (!is_repository) return "For a repository's own, run `git sentry dashboard` inside it.";
  return agents.length
    ? `The hooks are in place: start ${agents.join(" or ")} in this repository.`
    : "To begin, run `git sentry init --agent claude`, and start your agent.";
};

export function sessions(root, summary) {
  const panes = split(h(".bar", searchBox("Search sessions")), replay, ["turns"]);
  const request = () => ({ query: field("q"), offset: Number(pageStart()) });
  const draw = ({ items, next }, { query }) => {
    panes.offer(items[0]?.id, query);
    if (items.length) return [items.map((session) => row(panes, session)), pager(next)];
    if (query) return empty("session", "No match", "No prompt, agent or branch has those words.");
    const hint =
      "Each session can be replayed here, turn by turn, beside the files that it changed.";
    return empty("session", "No session is recorded", `${hint} ${toBegin(summary())}`);
  };
  live("sessions", request, draw, panes.rows);
  panes.element.classList.add("slim");
  fill(root, !readOnly && fill(live("at_work", () => ({}), atWork)), panes.element);
}

const row = (panes, session) =>
  panes.row(
    session.id,
    h(`span.badge.${session.stopped ? "bad" : "info"}`, icon("session")),
    h(
      "span.main",
      h("span.title", titleOf(session)),
      h(
        "span.muted",
        dotted(
          session.stopped && "Stopped",
          ago(session.last_activity),
          ...(session.title ? [session.name || session.host, session.branch] : []),
        ),
      ),
    ),
    h("span.amount", dollars(session.cost)),
  );

function atWork({ worktrees, overlaps }) {
  const all = worktrees.flatMap((tree) => tree.sessions.map((session) => ({ ...session, tree })));
  const named = (id) => sessionLink(id, prose(all.find((s) => s.id === id).goal || id.slice(0, 8)));
  const item = ({ id, host, last_seen, files, tree }) =>
    h(
      "li.meta",
      tag(host, "good"),
      named(id),
      h(
        "span.muted",
        dotted(
          tree.branch,
          !tree.here && tree.path,
          plural(files.length, "uncommitted file"),
          ago(last_seen),
        ),
      ),
    );
  const overlap = ({ path, sessions }) =>
    h(
      "li.notice.warn",
      h("a", { href: link("files", { id: path }) }, fileName(path)),
      " has uncommitted changes from ",
      sessions.map((id, n) => [n > 0 && " and ", "“", named(id), "”"]),
    );
  if (!all.length) return null;
  return card("At work now", h("ul.at-work", all.map(item), overlaps.map(overlap)));
}
