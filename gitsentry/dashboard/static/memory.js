// Searching what is remembered, each record's terms and history, and putting it right.

import { field, go } from "./address.js";
import { ask, has, readOnly } from "./api.js";
import { pageStart, pager, searchBox } from "./controls.js";
import { fill, h } from "./dom.js";
import { ago, dotted, moment } from "./format.js";
import { live, refresh } from "./live.js";
import { credit, dialog, empty, facts, problem, prose, tag } from "./parts.js";
import { proposals } from "./proposals.js";
import { split } from "./split.js";

const TONES = {
  incident: "bad",
  violation: "warn",
  decision: "info",
  fact: "good",
  handoff: "note",
};
const NOT_IN_FORCE = {
  superseded: "A newer record has taken its place, so agents are no longer told this.",
  expired: "Its time is over, so agents are no longer told this.",
  "not yet valid": "Its time has not come, so agents are not told this yet.",
  forgotten: "It was forgotten, so agents are no longer told this.",
  erased: "It was erased, and its text is gone.",
};
const kindOf = ({ kind }) => tag(kind, Object.hasOwn(TONES, kind) ? TONES[kind] : "");

/** A record may forbid what its words alone would seem to ask for. */
const wording = ({ text, forbids }, most) => [
  forbids && h("b.forbids", "Do not: "),
  prose(text.slice(0, most)),
];

export function memory(root) {
  const details = (id) => live("record", () => ({ id }), record);
  const panes = split(h(".bar", searchBox("Search memory")), details);
  const request = () => ({ query: field("q"), page: pageStart() });
  const draw = ({ items, notes, next }, { query }) => {
    panes.offer(items[0]?.id, query);
    return [
      items.length ? items.map((item) => row(panes, item)) : nothing(query),
      notes.map((note) => h("p.aside", prose(note))),
      pager(next, "pages", query ? ["Closer", "Further"] : undefined),
    ];
  };
  live("memory", request, draw, panes.rows);
  fill(root, proposals(), panes.element);
}

const nothing = (query) =>
  query
    ? empty("memory", "No match", "Try other words.")
    : empty(
        "memory",
        "Nothing is remembered yet",
        'Agents add decisions, incidents and handoffs as they work. Add your own with `git sentry remember "TEXT"`.',
      );

const row = (panes, item) =>
  panes.row(
    item.id,
    h(
      "span.main",
      h("span.title", wording(item, 300)),
      h(
        "span.muted",
        dotted(
          ago(item.time),
          credit(item),
          item.source === "global" && "user-wide",
          item.stale && "stale",
        ),
      ),
    ),
    kindOf(item),
  );

function record(found) {
  const { standing, history, edges, data = {} } = found;
  const listed = (names, between = ", ") => Array.isArray(names) && names.join(between);
  const inForce = standing === "current";
  const actions = !readOnly &&
    found.editable && [
      inForce && h("button", { onclick: () => correct(found) }, "Correct"),
      h("button", { onclick: () => forget(found) }, "Forget"),
    ];
  return [
    h(
      "header",
      h(
        ".meta",
        kindOf(found),
        !inForce && tag(standing, "warn"),
        inForce && data.must_apply && tag("must apply", "note"),
        h("span.muted", dotted(moment(found.time), credit(found))),
      ),
      h(".buttons", actions),
    ),
    !inForce && h("p.notice.warn", NOT_IN_FORCE[standing]),
    h(`p.stored.large.${inForce ? "" : "void"}`, wording(found)),
    found.stale && h("p.notice.warn", `This may be out of date: ${found.stale}`),
    facts({
      Holds: held(found.holds),
      "Only for paths": listed(data.when?.paths),
      "Only with tags": listed(data.when?.tags),
      "Only in phases": listed(data.when?.phases),
      Confidence: typeof data.confidence === "number" && `${Math.round(data.confidence * 100)}%`,
      Key: found.key,
      Files: listed(found.files, "\n"),
      Tags: listed(found.tags),
      Severity: found.severity,
      Cause: found.cause,
      Author: found.author,
      Record: found.id,
    }),
    history.length > 1 && [h("h3", "History"), h("ol.history", history.map(entry).reverse())],
    edges.length > 0 && [h("h3", "Related"), h("ol.history", edges.map(entry))],
  ];
}

const held = ([from, until] = []) =>
  from && `from ${moment(from)}${until ? ` until ${moment(until)}` : ""}`;

function entry({ record: other, standing, holds }) {
  const text = other.text ? wording(other, 500) : "(erased)";
  return h(
    "li",
    h(
      ".meta",
      tag(standing, standing === "current" ? "good" : ""),
      h("span.muted", dotted(held(holds) || moment(other.time), other.author)),
    ),
    has("record", { id: other.id })
      ? h("button.quote", { onclick: () => go({ id: other.id }) }, h("span", text))
      : h("p.quote", text),
  );
}

/** A dialog whose one action is `act`. If that fails, it stays open with what was typed. */
function asking(title, verb, act, ...content) {
  const failure = h("div");
  async function onclick({ currentTarget: button }) {
    button.disabled = true;
    try {
      await act();
      box.close();
      refresh(true);
    } catch (error) {
      fill(failure, problem(error));
      button.disabled = false;
    }
  }
  const cancel = h("button", { onclick: () => box.close() }, "Cancel");
  const buttons = h(".buttons", cancel, h("button.primary", { onclick }, verb));
  const box = dialog(title, h(".stack", content, failure), buttons);
}

function correct({ id, text, forbids }) {
  const box = h("textarea", { "aria-label": "Corrected text" });
  box.value = text;
  asking(
    "Correct this record",
    "Save the correction",
    async () => go({ id: (await ask("correct", { id, text: box.value })).id }),
    h(
      "p.muted",
      "The new text keeps its terms and takes its place. The old one stays in its history.",
    ),
    forbids && h("b.forbids", "Do not:"),
    box,
  );
}

const forget = (found) =>
  asking(
    "Forget this record",
    "Forget it",
    () => ask("forget", { id: found.id }).then(() => go({ id: found.id })),
    h("p.stored", wording(found, 500)),
    h(
      "p.muted",
      prose(
        `No search finds it and no agent is told it again. \`git sentry erase ${found.id}\` also removes its text.`,
      ),
    ),
  );
