// Recorded sessions, and each one turn by turn beside what it changed.

import { ask } from "./api.js";
import { files, status } from "./diff.js";
import { fill, h, icon } from "./dom.js";
import { ago, clock, compact, dollars, dotted, duration, moment, plural, spent } from "./format.js";
import { empty, link, loaded, loader, pager, split, tag } from "./parts.js";
import { restoreButton } from "./restore.js";

export function sessions(root, fields) {
  const trail = [0];
  let loadReplay = () => {};
  const panes = split(null, ({ id }, box) => {
    loadReplay = replay(id, box);
    loadReplay();
  });
  const load = loader(
    panes.rows,
    () => ask("sessions", { offset: trail.at(-1) }),
    ({ items, next }) => {
      panes.offer(items);
      if (!items.length) return nothing();
      return [items.map((session) => row(panes, session)), pager(trail, next, load)];
    },
  );
  panes.element.classList.add("slim");
  fill(root, panes.element);
  if (fields.has("id")) {
    panes.choose({ id: fields.get("id") });
    panes.element.classList.add("open");
  }
  return () => Promise.all([load(), loadReplay()]);
}

const nothing = () =>
  empty(
    "session",
    "No session is recorded",
    "After `git sentry init --agent claude`, each session can be replayed here, turn by turn, " +
      "beside the files that it changed.",
  );

const row = (panes, session) =>
  panes.row(
    session,
    h(`span.badge.${session.trips ? "bad" : "info"}`, icon("session")),
    h(
      "span.main",
      h("span.title", dotted(session.name || session.host, session.branch)),
      h(
        "span.muted",
        dotted(
          ago(session.last_activity),
          session.turns ? plural(session.turns, "turn") : plural(session.calls, "call"),
        ),
      ),
    ),
    h("span.amount", dollars(session.cost)),
  );

function replay(id, box) {
  const trail = [0];
  const body = h(".stack");
  const opened = new Map(); // a live redraw keeps what the person has unfolded
  fill(box, body);
  const load = loader(
    body,
    () => ask("replay", { id, offset: trail.at(-1) }),
    ({ session, children, prompts, turns, calls, next }) => {
      const steps = [
        ...prompts.map((p) => [p.time, prompt(p)]),
        ...turns.map((t) => [t.time, turn(t, opened)]),
        ...calls.map((c) => [c.time, h(".turn", call(c, opened))]),
      ].sort(([a], [b]) => Date.parse(a) - Date.parse(b));
      return [
        heading(session, children),
        steps.map(([, step]) => step),
        !steps.length && h("p.muted", "This session has done nothing yet."),
        !next &&
          session.last_message &&
          h(".prompt.reply", h("b", "Last message"), h("p.stored", session.last_message)),
        pager(trail, next, load, ["Earlier", "Later"]),
      ];
    },
  );
  return load;
}

function heading(session, children) {
  const to = (id, text) => h("a", { href: link("sessions", { id }) }, text);
  const figures = [
    spent(session),
    plural(session.turns, "turn"),
    plural(session.calls, "tool call"),
    session.failed_calls && `${session.failed_calls} failed`,
    `${compact(session.tokens)} tokens`,
    `${duration(session.active_seconds)} at work`,
  ];
  return [
    h(
      "header",
      h(
        "div",
        h(
          ".meta",
          tag(session.ended ? "Ended" : "Open", session.ended ? "" : "good"),
          h("span.muted", dotted(moment(session.started), session.id)),
          h("a", { href: link("timeline", { session: session.id }) }, "Its timeline"),
          session.parent && to(session.parent, "Parent session"),
          children.map((child) => to(child.id, `Child: ${child.name}`)),
        ),
        h("h2", dotted(session.name || session.host, session.model)),
        h("p.muted", dotted(...figures)),
      ),
    ),
    session.last_trip && h("p.notice.bad", `The circuit breaker tripped: ${session.last_trip}`),
  ];
}

const prompt = ({ time, text }) =>
  h(".prompt", h("b", `You · ${clock(time)}`), h("p.stored", text || "(Its text is not kept.)"));

function turn(step, opened) {
  const tokens = step.input_tokens + step.cache_read_tokens + step.cache_write_tokens;
  const unanswered = step.tools.filter(({ id }) => !step.calls.some((one) => one.id === id));
  const used = `${step.estimated ? "about " : ""}${compact(tokens)} in, ${compact(step.output_tokens)} out`;
  return h(
    "section.turn",
    h(
      ".meta",
      h("h3", `Turn ${step.number}`),
      step.status !== "ok" && tag(step.status, "bad"),
      step.agent && tag(`subagent ${step.agent}`, "note"),
      h("span.muted", dotted(clock(step.time), used, dollars(step.cost))),
    ),
    step.input && fold(opened, `input ${step.id}`, ["Request"], () => h("pre", step.input)),
    step.output && h("p.stored", step.output),
    step.error && h("p.problem", step.error),
    step.calls.map((one) => call(one, opened)),
    unanswered.map(({ name }) =>
      h("p.muted", h("b", name), " has no result: it was stopped, or still runs."),
    ),
  );
}

function call(one, opened) {
  const subject = one.command || one.paths.join(", ") || one.input;
  const label = [h("b", one.name), h("span.path", subject), one.failed && tag("failed", "bad")];
  const whole = () => h("pre", [subject, one.output].filter(Boolean).join("\n\n"));
  const request = { id: one.savepoint, against: "next" };
  const changes = () =>
    loaded(
      () => ask("diff", request),
      (found) => [
        files(found, request),
        found.here && h("div", restoreButton("Restore to before this call", one.savepoint)),
      ],
    );
  const [first] = one.changes;
  const more = one.changes.length > 1 && h("span.muted", `+${one.changes.length - 1}`);
  return h(
    ".call",
    fold(opened, `call ${one.id} ${one.time}`, label, whole),
    first &&
      fold(
        opened,
        `changes ${one.savepoint}`,
        [status(first.status), h("span.path", first.path), more],
        changes,
      ),
  );
}

/** Its content is made when it is first unfolded. */
function fold(opened, key, label, make) {
  const body = h(".unfolded", opened.get(key));
  const ontoggle = ({ currentTarget }) => {
    if (!currentTarget.open) return opened.delete(key);
    if (!opened.has(key)) fill(body, opened.set(key, make()).get(key));
  };
  return h(
    "details.fold",
    { open: opened.has(key), ontoggle },
    h("summary", { "data-key": key }, label),
    body,
  );
}
