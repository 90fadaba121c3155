// One session, turn by turn beside what it changed.

import { link } from "./address.js";
import { has } from "./api.js";
import { resumeButton } from "./breaker.js";
import { restoreButton, revertButton } from "./confirm.js";
import { pageStart, pager } from "./controls.js";
import { files, leftOut, status } from "./diff.js";
import { fill, h } from "./dom.js";
import { clock, compact, dollars, dotted, duration, moment, plural, spent } from "./format.js";
import { live, loaded } from "./live.js";
import { fileName, prose, tag } from "./parts.js";

export const titleOf = (session) =>
  session.title ? prose(session.title) : dotted(session.name || session.host, session.branch);

export function replay(id) {
  const opened = new Map(); // a live redraw keeps what the person has unfolded
  const request = () => ({ id, offset: Number(pageStart("turns")) });
  return live("replay", request, ({ session, children, prompts, turns, calls, changed, next }) => {
    const steps = [
      ...prompts.map((p) => [p.time, prompt(p)]),
      ...turns.map((t) => [t.time, turn(t, opened)]),
      ...calls.map((c) => [c.time, h(".turn", call(c, opened))]),
    ].sort(([a], [b]) => Date.parse(a) - Date.parse(b));
    return [
      heading(session, children, changed),
      breaker(session),
      steps.map(([, step]) => step),
      !steps.length && h("p.muted", "This session has done nothing yet."),
      !next &&
        session.last_message &&
        h(".prompt.reply", h("b", "Last message"), h("p.stored", prose(session.last_message))),
      pager(next, "turns", ["Earlier", "Later"]),
    ];
  });
}

function heading(session, children, changed) {
  const to = (id, text) =>
    has("replay", { id, offset: 0 }) && h("a", { href: link("sessions", { id }) }, text);
  const state = session.stopped ? ["Stopped", "bad"] : session.ended ? ["Ended"] : ["Open", "good"];
  const figures = [
    session.name || session.host,
    session.model,
    spent(session),
    plural(session.turns, "turn"),
    plural(session.calls, "tool call"),
    session.failed_calls && `${session.failed_calls} failed`,
    `${compact(session.tokens)} tokens`,
    `${duration(session.active_seconds)} at work`,
  ];
  return h(
    "header",
    h(
      "div",
      h(
        ".meta",
        tag(...state),
        h("span.muted", dotted(moment(session.started), session.id)),
        h("a", { href: link("timeline", { session: session.id }) }, "Its timeline"),
        session.parent && to(session.parent, "Parent session"),
        children.map((child) => to(child.id, `Child: ${child.name}`)),
      ),
      h("h2", titleOf(session)),
      h("p.muted", dotted(...figures)),
    ),
    h(".buttons", changed && revertButton("session", session.id)),
  );
}

function breaker({ id, stopped, last_trip }) {
  if (!last_trip) return null;
  if (!stopped)
    return h("p.muted", "It is free to go on. The breaker had stopped it: ", prose(last_trip), ".");
  const reason = h("p", "The circuit breaker stopped it: ", prose(last_trip), ".");
  return h(".notice.bad.acts", reason, resumeButton(id));
}

const prompt = ({ time, text }) =>
  h(
    ".prompt",
    h("b", `You · ${clock(time)}`),
    h("p.stored", prose(text || "(Its text is not kept.)")),
  );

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
    step.output && h("p.stored", prose(step.output)),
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
  const [first] = one.changes;
  const more = one.changes.length > 1 && h("span.muted", `+${one.changes.length - 1}`);
  const summary = first && [status(first.status), fileName(first.path), more];
  return h(
    ".call",
    fold(opened, `call ${one.id} ${one.time}`, label, whole),
    first && fold(opened, `changes ${one.steps}`, summary, () => one.steps.map(changes)),
  );
}

function changes(id) {
  const request = { id, against: "change" };
  if (!has("diff", request)) return leftOut();
  return loaded("diff", request, (found) => [
    files(found, request),
    found.note && h("p.muted", found.note),
    found.here &&
      h(
        ".meta",
        revertButton("step", id),
        found.point && restoreButton("Restore all to before it", found.point.id),
      ),
  ]);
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
