// The frame around the views: navigation, theme, banners and live updates.

import { link, view } from "./address.js";
import { Unauthorized, ask, readOnly, takeToken } from "./api.js";
import { tripBanners } from "./breaker.js";
import { cost } from "./cost.js";
import { fill, h, icon } from "./dom.js";
import { files } from "./files.js";
import { moment, sentence } from "./format.js";
import { health } from "./health.js";
import { help, listen } from "./keys.js";
import { redraw, refresh } from "./live.js";
import { memory } from "./memory.js";
import { empty, problem } from "./parts.js";
import { sessions } from "./sessions.js";
import { snapshot } from "./snapshot.js";
import { timeline } from "./timeline.js";

// A view fills the element that it is given with parts that keep themselves up to date.
const VIEWS = { timeline, sessions, cost, memory, health, ...(readOnly ? {} : { files }) };
const POLL_MS = 1000;
const AGE_MS = 60_000; // "5 min ago" goes stale even when nothing happens

const part = (id) => document.getElementById(id);
const connection = h("span.connection", { role: "status" });
let summary;
let shown;

function route(news) {
  const chosen = Object.hasOwn(VIEWS, view()) ? view() : "timeline";
  for (const a of part("views").children) a.ariaCurrent = a.dataset.view === chosen ? "page" : null;
  if (!summary) return;
  if (chosen === shown) return refresh(news);
  shown = chosen;
  document.title = `${sentence(chosen)} · ${summary.name} · gitsentry`;
  VIEWS[chosen](part("view"), () => summary);
  scrollTo(0, 0);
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
  redraw(
    part("banners"),
    tripBanners(trips),
    leftOut.length > 0 && h("p.notice", `This file leaves out ${leftOut.join("; ")}.`),
  );
  await route(true);
}

function report(text, tone) {
  if (connection.textContent !== text) fill(connection, text).dataset.tone = tone;
}

async function poll() {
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
  summary = shown = undefined;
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
history.scrollRestoration = "manual";
fill(part("brand"), icon("shield"), h("b", "gitsentry"));
fill(
  part("views"),
  Object.keys(VIEWS).map((name) => h("a", { href: link(name), "data-view": name }, sentence(name))),
);
fill(
  part("tools"),
  connection,
  tool("Keyboard shortcuts", "keys", help),
  tool("Light or dark", "theme", switchTheme),
);
addEventListener("hashchange", () =>
  location.hash.startsWith("#token=") ? location.reload() : route(false),
);
listen(Object.keys(VIEWS), switchTheme);
if (readOnly) {
  report(`Exported ${moment(snapshot.time)}`, "");
  update();
} else {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
  poll();
}
