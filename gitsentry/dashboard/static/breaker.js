// Sessions that the circuit breaker has stopped, and letting them go on.

import { link } from "./address.js";
import { ask, has, readOnly } from "./api.js";
import { h } from "./dom.js";
import { dotted, plural } from "./format.js";
import { refresh } from "./live.js";
import { problem, prose, singleClicks } from "./parts.js";

const SHOWN = 3;

export function resumeButton(session) {
  async function onclick({ currentTarget: button }) {
    button.disabled = true;
    try {
      await ask("resume", { session });
      await refresh(true);
    } catch (error) {
      button.disabled = false;
      button.before(problem(error));
    }
  }
  const properties = { onclick, "data-key": `resume ${session}` };
  return !readOnly && singleClicks(h("div", h("button", properties, "Resume")));
}

export function tripBanners(trips) {
  const rest = trips.length - SHOWN;
  const more = h("a", { href: link("sessions") }, plural(rest, "more session"));
  return [
    trips.slice(0, SHOWN).map(banner),
    rest > 0 && h("p.notice.bad", "It stopped ", more, "."),
  ];
}

function banner({ session, title, host, reason, ends_at_prompt }) {
  const name = title ? ["“", prose(title), "”"] : "a session";
  const linked = has("replay", { id: session, offset: 0 });
  const advice = ends_at_prompt
    ? "It goes on at a new prompt in that same session, or once you resume it."
    : "Once you resume it, it may use as much again.";
  return h(
    ".notice.bad.acts",
    h(
      "p",
      "The circuit breaker stopped ",
      linked ? h("a", { href: link("sessions", { id: session }) }, name) : name,
      ` (${dotted(host, session.slice(0, 8))}): `,
      prose(reason),
      `. ${advice}`,
    ),
    resumeButton(session),
  );
}
