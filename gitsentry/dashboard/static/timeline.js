// What happened, newest first, under the prompt that led to it.

import { field, link } from "./address.js";
import { readOnly } from "./api.js";
import { revertButton } from "./confirm.js";
import { FROM_THE_TOP, choice, chosen, pageStart, pager } from "./controls.js";
import { budget } from "./cost.js";
import { fill, h, icon } from "./dom.js";
import { ACTIONS, details, look, title } from "./event.js";
import { ago, clock, count, day, dotted, plural, spent } from "./format.js";
import { follow, live, redraw } from "./live.js";
import { credit, empty, prose, tile } from "./parts.js";
import { sessionLink, toBegin } from "./sessions.js";
import { split } from "./split.js";

const FILTERS = {
  all: "All",
  change: "Changes",
  savepoint: "Save points",
  risk: "Risks",
  "block,override": "Blocks",
  handoff: "Handoffs",
};
const TO_COME =
  "Each step of an agent appears here under its prompt, to read or revert, beside your own " +
  "edits, risks, blocks and handoffs. `git sentry checkpoint` takes a save point now.";

export function timeline(root, summary) {
  const only = h("div");
  follow(only, () => {
    const session = field("session");
    const all = h("a", { href: link("timeline") }, "Show all");
    fill(only, session && h("p.only", `Session ${session}`, all));
  });
  const bar = h(".bar", choice("Show", "show", FILTERS, FROM_THE_TOP), only);
  const panes = split(bar, details, ["against"]);
  const request = () => {
    const show = chosen("show", FILTERS);
    const kinds = show === "all" ? undefined : show.split(",");
    return { kinds, session: field("session"), before: pageStart() };
  };
  const draw = ({ items, next }, { kinds, session }) => {
    panes.offer(items[0]?.id, kinds, session);
    const filtered = kinds || session;
    const hint = `${TO_COME} ${toBegin(summary())}`;
    if (!items.length && !next) {
      return filtered
        ? empty("ok", "None of these", "Nothing of this kind has been recorded.")
        : empty("savepoint", "Nothing has happened yet", hint);
    }
    return [
      items.map((event, n) => row(panes, event, items[n - 1])),
      !filtered && !next && !summary().session && h("p.aside", prose(hint)),
      pager(next),
    ];
  };
  live("timeline", request, draw, panes.rows);
  const strip = h(".tiles");
  follow(strip, (news) => news && redraw(strip, tiles(summary())));
  fill(root, strip, panes.element);
}

function tiles({ session, at_work, month, point, recent }) {
  const most = (n) => (n >= 1000 ? "1,000+" : count(n));
  const lost = !readOnly && [
    " · ",
    h("a", { href: link("files", { show: "lost" }) }, "Lost files"),
  ];
  return [
    sessionTile(session, at_work),
    budget(month),
    tile(
      "Last 24 hours",
      `${most(recent.block)} blocked`,
      `${most(recent.risk)} risky ${recent.risk === 1 ? "action" : "actions"} caught`,
    ),
    point
      ? tile("Last save point", ago(point.time), point.id, lost)
      : tile("Last save point", "None yet", "Nothing can be taken back yet"),
  ];
}

function sessionTile(session, atWork) {
  if (!session) return tile("Last session", "None yet", "No agent has been recorded");
  const about = dotted(session.name, spent(session), ago(session.last_activity));
  if (readOnly || !atWork)
    return tile("Last session", sessionLink(session.id, plural(session.calls, "tool call")), about);
  return tile("At work now", h("a", { href: link("sessions") }, plural(atWork, "agent")), about);
}

function row(panes, event, newer) {
  const [name, tone, symbol] = look(event);
  const { prompt, data, files } = event;
  const newDay = !newer || day(newer.time) !== day(event.time);
  const about = {
    change: () => plural(files.length, "file"),
    savepoint: () => data?.id,
  }[event.kind];
  const element = panes.row(
    event.id,
    h(`span.badge.${tone}`, icon(symbol)),
    h(
      "span.main",
      h("span.title", title(event)),
      h("span.muted", dotted(name, about ? about() : ACTIONS[data?.action], credit(event))),
    ),
    h("time.muted", clock(event.time)),
  );
  element.classList.toggle("prompted", Boolean(prompt));
  return [
    newDay && h("h3.day", day(event.time)),
    prompt && (newDay || prompt.id !== newer.prompt?.id) && promptHeading(prompt),
    element,
  ];
}

const promptHeading = ({ id, text, changed }) =>
  h(
    ".asked",
    h("h3", { title: text }, prose(text || "A prompt whose text is not kept")),
    changed && revertButton("prompt", id, "small"),
  );
