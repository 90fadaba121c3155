// The frame around the views: navigation, theme, banners and live updates.

import { Unauthorized, ask, readOnly, snapshot, takeToken } from "./api.js";
import { cost } from "./cost.js";
import { fill, h, icon } from "./dom.js";
import { moment, sentence } from "./format.js";
import { health } from "./health.js";
import { help, listen } from "./keys.js";
import { memory } from "./memory.js";
import { empty, link, problem, prose } from "./parts.js";
import { sessions } from "./sessions.js";
import { timeline } from "./timeline.js";

// A view fills the element that it is given, and returns the function that loads its data.
const VIEWS = { timeline, sessions, cost, memory, health };
const POLL_MS = 1000;
const AGE_MS = 60_000; // "5 min ago" goes stale even when nothing happens

const part = (id) => document.getElementById(id);
const connection = h("span.connection", { role: "status" });
let summary;
let refresh;

function route() {
  const [, name, query] = location.hash.match(/^#\/(\w+)\??(.*)/) ?? [];
  const chosen = Object.hasOwn(VIEWS, name) ? name : "timeline";
  for (const a of part("views").children) a.ariaCurrent = a.dataset.view === chosen ? "page" : null;
  if (!summary) return;
  document.title = `${sentence(chosen)} · ${summary.name} · gitsentry`;
  refresh = VIEWS[chosen](part("view"), new URLSearchParams(query), () => summary);
  return refresh();
}

async function update() {
  summary = await ask("summary");
  const { name, branch, trips } = summary;
  fill(
    part("brand"),
    icon("shield"),
    h("b", "gitsentry"),
    h("span.place", name, branch && h("span.muted", ` / ${branch}`)),
  );
  const leftOut = snapshot?.left_out ?? [];
  fill(
    part("banners"),
    trips
      .slice(0, 3)
      .map((trip) =>
        h(
          "p.notice.bad",
          `The circuit breaker stopped a session: ${trip.reason}. `,
          prose(trip.remedy),
        ),
      ),
    leftOut.length > 0 && h("p.notice", `This file leaves out ${leftOut.join("; ")}.`),
  );
  await (refresh ?? route)();
}

function report(text, tone) {
  if (connection.textContent !== text) fill(connection, text).dataset.tone = tone;
}

async function follow() {
  let seen;
  for (;;) {
    try {
      if (!document.hidden || !seen) {
        const now = JSON.stringify([await ask("pulse"), Math.floor(Date.now() / AGE_MS)]);
        report("Live", "good");
        if (now !== seen) await update();
        seen = now;
      }
    } catch (error) {
      seen = undefined;
      report("Offline", "bad");
      if (error instanceof Unauthorized) return lock();
      fill(part("banners"), problem(error));
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

function lock() {
  summary = undefined;
  const hint = "Open the link that `git sentry dashboard` printed. Its token is new on each run.";
  fill(part("banners"));
  fill(part("view"), h(".card", empty("shield", "This page needs its token", hint)));
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme || system) === "dark" ? "light" : "dark";
  if (!readOnly) localStorage.setItem("theme", dataset.theme);
}

const tool = (label, symbol, onclick) =>
  h("button.plain", { "aria-label": label, title: label, onclick }, icon(symbol));

takeToken();
fill(part("brand"), icon("shield"), h("b", "gitsentry"));
fill(
  part("views"),
  Object.keys(VIEWS).map((view) => h("a", { href: link(view), "data-view": view }, sentence(view))),
);
fill(
  part("tools"),
  connection,
  tool("Keyboard shortcuts", "keys", help),
  tool("Light or dark", "theme", switchTheme),
);
addEventListener("hashchange", () =>
  location.hash.startsWith("#token=") ? location.reload() : route(),
);
listen(Object.keys(VIEWS), switchTheme);
if (readOnly) {
  report(`Exported ${moment(snapshot.time)}`, "");
  update();
} else {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
  follow();
}
