// The pieces that several views are made of.

import { fill, h, icon } from "./dom.js";
import { sentence } from "./format.js";

export const link = (view, fields = {}) => `#/${view}?${new URLSearchParams(fields)}`;

/** Our own sentences mark commands with backticks. */
export const prose = (text) => text.split("`").map((part, n) => (n % 2 ? h("code", part) : part));

export const empty = (symbol, title, hint) =>
  h(".empty", icon(symbol), h("h2", title), h("p", prose(hint)));

export const problem = (error) => h("p.problem", { role: "alert" }, prose(sentence(error.message)));
export const tag = (text, tone = "") => h(`span.tag.${tone}`, text);
export const card = (title, ...content) => h("section.card", h("h2", title), content);

export const tile = (label, value, ...below) =>
  h("section.tile", h("h2", label), h(".figure", value), h(".below", below));

export function meter(share, tone = "") {
  const width = `${Math.min(100, share * 100)}%`;
  return h(`.meter.${tone}`, { "aria-hidden": "true" }, h("span", { style: { width } }));
}

export const facts = (pairs) =>
  h(
    "dl.facts",
    Object.entries(pairs).map(([name, value]) => value && [h("dt", name), h("dd", String(value))]),
  );

export const table = (columns, rows) =>
  h(
    ".scrolls",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columns.map((name) => h("th", { scope: "col" }, name)),
        ),
      ),
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            row.map((cell) => h("td", cell)),
          ),
        ),
      ),
    ),
  );

/** A row of buttons, one of them pressed. `options` holds [value, label] pairs. */
export function choice(label, options, chosen, onChoose) {
  const buttons = options.map(([value, text]) => {
    const onclick = ({ currentTarget }) => {
      for (const button of buttons) button.ariaPressed = button === currentTarget;
      onChoose(value);
    };
    return h("button", { "aria-pressed": String(value === chosen), onclick }, text);
  });
  return h(".choice", { role: "group", "aria-label": label }, buttons);
}

/** Replaces a box's content. What had the focus keeps it, if its `data-key` is still there. */
export function redraw(box, ...content) {
  const key = box.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(box, content);
  if (key) box.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/**
 * Shows in `box` what `draw` makes of `fetch`'s answer. Returns the function that loads it.
 * An answer that a newer request has overtaken is dropped, and an unchanged one is not redrawn.
 */
export function loader(box, fetch, draw) {
  let latest = 0;
  let shown;
  fill(box, h("p.loading", "Loading…"));
  return async () => {
    const mine = ++latest;
    try {
      const answer = await fetch();
      const text = JSON.stringify(answer);
      if (mine !== latest || text === shown) return;
      shown = text;
      redraw(box, draw(answer));
    } catch (error) {
      if (mine !== latest) return;
      shown = undefined;
      fill(box, problem(error));
    }
  };
}

/** A box that loads once. */
export function loaded(fetch, draw) {
  const box = h(".stack");
  loader(box, fetch, draw)();
  return box;
}

/** Steps through pages. `trail` holds where each page so far began. */
export function pager(trail, next, load, [back, on] = ["Newer", "Older"]) {
  if (trail.length < 2 && !next) return null;
  const page = trail.length;
  const button = (text, key, enabled, move) => {
    const onclick = async ({ currentTarget }) => {
      if (trail.length !== page) return; // that page is still loading
      const scroller = currentTarget.closest(".rows, .detail");
      move();
      await load();
      scroller.scrollTo(0, 0);
    };
    return h("button", { disabled: !enabled, "data-key": key, onclick }, text);
  };
  return h(
    ".pager",
    button(back, "back", page > 1, () => trail.pop()),
    h("span.muted", `Page ${page}`),
    button(on, "on", Boolean(next), () => trail.push(next)),
  );
}

/** A list beside the details of its chosen row. `show` fills `detail` for an item. */
export function split(header, show) {
  const rows = h(".rows");
  const detail = h("article.detail", { tabindex: 0, "aria-label": "Details" });
  const back = h("button.back", { onclick: () => element.classList.remove("open") }, "← Back");
  const element = h(".split", h(".list", header, rows), h(".side", back, detail));
  let chosen;
  // One Tab leaves the list; the arrows move within it.
  function mark() {
    const all = [...rows.querySelectorAll(".row")];
    const current = all.find((row) => row.dataset.key === chosen);
    for (const row of all) {
      row.ariaCurrent = row === current;
      row.tabIndex = row === (current ?? all[0]) ? 0 : -1;
    }
  }
  new MutationObserver(mark).observe(rows, { childList: true });
  function choose(item) {
    chosen = item.id;
    mark();
    detail.scrollTo(0, 0);
    show(item, detail);
  }
  return {
    element,
    rows,
    choose,
    row(item, ...content) {
      const onclick = () => {
        if (item.id !== chosen) choose(item);
        element.classList.add("open");
      };
      return h("button.row", { "data-key": item.id, onclick }, content);
    },
    /** Chooses the first item if none is chosen; with `anew`, in any case. */
    offer(items, anew) {
      if (anew) chosen = undefined;
      if (chosen === undefined && items.length) choose(items[0]);
      element.classList.toggle("bare", chosen === undefined);
    },
  };
}

export function dialog(title, ...content) {
  const element = h(
    "dialog",
    { "aria-label": title, onclose: () => element.remove() },
    h("h2", title),
    content,
  );
  document.body.append(element);
  element.showModal();
  return element;
}
