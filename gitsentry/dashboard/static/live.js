// Parts of the page that keep themselves up to date for as long as they are on it.

import { ask, readOnly } from "./api.js";
import { fill, h } from "./dom.js";
import { second } from "./format.js";
import { problem } from "./parts.js";

const WATCH_MS = 3000;
const followers = new Map();

/** Calls `update` now, when the address changes, and with `true` when there is news. */
export function follow(element, update) {
  followers.set(element, update);
  update(true);
  return element;
}

export function refresh(news = false) {
  const updates = [];
  for (const [element, update] of [...followers]) {
    if (element.isConnected) updates.push(update(news));
    else followers.delete(element);
  }
  return Promise.all(updates);
}

/** Replaces a box's content. What had the focus keeps it, if its `data-key` is still there. */
export function redraw(box, ...content) {
  const key = box.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(box, content);
  if (key) box.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/**
 * Returns the function that shows in `box` what `draw` makes of a query's answer; without `anew`,
 * only if `fields()` have changed. An overtaken answer is dropped, and an unchanged one not redrawn.
 */
function loader(box, query, fields, draw) {
  let latest = 0;
  let asked;
  let shown;
  fill(box, h("p.loading", "Loading…"));
  return async (anew) => {
    const request = fields();
    if (!anew && JSON.stringify(request) === asked) return;
    asked = JSON.stringify(request);
    const mine = ++latest;
    try {
      const answer = await ask(query, request);
      const text = asked + JSON.stringify(answer);
      if (mine !== latest || text === shown) return;
      shown = text;
      redraw(box, draw(answer, request));
    } catch (error) {
      if (mine !== latest) return;
      shown = undefined;
      fill(box, problem(error));
    }
  };
}

/** For what never changes. */
export function loaded(query, fields, draw) {
  const box = h(".stack");
  loader(box, query, () => fields, draw)(true);
  return box;
}

/** For what changes with the address, or with a new record, turn or tool call. */
export const live = (query, fields, draw, box = h(".stack")) =>
  follow(box, loader(box, query, fields, draw));

/** For what changes with no news at all, such as the files. It says when it last looked. */
export function checked(query, fields, draw, { repeat = true } = {}) {
  const [body, stamp] = [h(".stack"), h("span.muted")];
  const load = loader(body, query, () => fields, draw);
  let timer;
  async function check() {
    const began = Date.now();
    clearTimeout(timer);
    await load(true);
    if (!readOnly) fill(stamp, `Checked at ${second(new Date(began).toISOString())}`);
    clearTimeout(timer);
    if (repeat && !readOnly)
      timer = setTimeout(again, Math.max(WATCH_MS, 5 * (Date.now() - began)));
  }
  function again() {
    if (!box.isConnected) return;
    if (document.hidden) timer = setTimeout(again, WATCH_MS);
    else check();
  }
  const onclick = () => {
    fill(stamp, "Checking…");
    check();
  };
  const foot = !readOnly && h(".checked", stamp, h("button.small", { onclick }, "Check again"));
  const box = h(".stack.watched", foot, body);
  if (repeat) return follow(box, (news) => news && check());
  check();
  return box;
}
