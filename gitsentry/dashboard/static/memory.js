// Searching what is remembered, each fact's history, and the proposals that wait.

import { ask, readOnly } from "./api.js";
import { fill, h, printable } from "./dom.js";
import { ago, dotted, moment, plural } from "./format.js";
import { empty, facts, loaded, loader, problem, prose, split, tag } from "./parts.js";

const TONES = {
  incident: "bad",
  violation: "warn",
  decision: "info",
  fact: "good",
  handoff: "note",
};
const kindOf = ({ kind }) => tag(kind, Object.hasOwn(TONES, kind) ? TONES[kind] : "");

export function memory(root) {
  let timer;
  let searched = "";
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(load, 250);
  };
  const label = "Search memory";
  const search = h("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    maxlength: 2000,
    oninput,
  });
  const panes = split(h(".bar", search), ({ id }, box) =>
    fill(
      box,
      loaded(
        () => ask("record", { id }),
        (record) => details(record, panes),
      ),
    ),
  );
  const load = loader(
    panes.rows,
    async () => {
      const query = search.value.trim();
      return { ...(await ask("memory", { query })), query };
    },
    ({ items, notes, query }) => {
      panes.offer(items, query !== searched);
      searched = query;
      const rows = items.length ? items.map((item) => row(panes, item)) : nothing(query);
      return [rows, notes.map((note) => h("p.aside", prose(note)))];
    },
  );
  const waiting = h(".proposals");
  const outcome = h("div", { role: "status" });
  const loadProposals = loader(
    waiting,
    () => ask("proposals"),
    (all) => all.map((p) => proposal(p, decide)),
  );
  fill(waiting);
  async function decide(verb, fields) {
    try {
      const { path, record } = await ask(verb, fields);
      const said = path
        ? `Wrote the draft ${path}. Read it before you commit it.`
        : record
          ? "Added the rule."
          : "Rejected.";
      fill(outcome, h("p.notice.good", said));
    } catch (error) {
      fill(outcome, problem(error));
    }
    await refresh();
  }
  const refresh = () => Promise.all([load(), loadProposals()]);
  fill(root, outcome, waiting, panes.element);
  return refresh;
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
    item,
    h(
      "span.main",
      h("span.title", item.text.slice(0, 300)),
      h(
        "span.muted",
        dotted(ago(item.time), item.source === "global" && "user-wide", item.stale && "stale"),
      ),
    ),
    kindOf(item),
  );

function details(record, panes) {
  const { standing, history, edges, data = {} } = record;
  const entry = ({ record: other, standing }) =>
    h(
      "li",
      h(
        ".meta",
        tag(standing, standing === "current" ? "good" : ""),
        h("span.muted", dotted(moment(other.time), other.author)),
      ),
      h("button.quote", { onclick: () => panes.choose(other) }, other.text.slice(0, 500)),
    );
  return [
    h(
      ".meta",
      kindOf(record),
      standing !== "current" && tag(standing, "warn"),
      data.must_apply && tag("must apply", "note"),
      h("span.muted", moment(record.time)),
    ),
    h("p.stored.large", record.text),
    record.stale && h("p.notice.warn", `This may be out of date: ${record.stale}`),
    facts({
      Files: record.files?.join("\n"),
      Tags: record.tags?.join(", "),
      Severity: record.severity,
      Cause: record.cause,
      "Valid until": data.valid_until && moment(data.valid_until),
      Author: record.author,
      Record: record.id,
    }),
    history.length > 1 && [h("h3", "History"), h("ol.history", history.map(entry).reverse())],
    edges.length > 0 && [h("h3", "Related"), h("ol.history", edges.map(entry))],
  ];
}

function proposal({ id, becomes, text, times, last }, decide) {
  const wording = h("textarea", { rows: 1, "aria-label": "Wording", readonly: readOnly }, text);
  const act = (verb) => () => {
    const own = verb === "approve" && wording.value !== printable(text);
    decide(verb, own ? { id, text: wording.value } : { id });
  };
  return h(
    "section.card.proposal",
    h(
      ".meta",
      h("h2", `Proposed ${becomes}`),
      h("span.muted", dotted(`Seen ${plural(times, "time")}`, ago(last))),
    ),
    wording,
    !readOnly &&
      h(
        ".buttons",
        h("button", { onclick: act("reject") }, "Reject"),
        h("button.primary", { onclick: act("approve") }, "Approve"),
      ),
  );
}
