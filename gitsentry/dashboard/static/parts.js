// The pieces that several views are made of.

import { h, icon } from "./dom.js";
import { moment, sentence } from "./format.js";

const MARKED =
  /(?<!`)`([^`\n]+)`(?!`)|\b(\d{4}-\d\d-\d\dT\d\d:\d\d(?::[\d.]+)?(?:Z|[+-]\d\d:\d\d))/;

/** Sentences, not commands: what stands in backticks is shown as code, and times as local ones. */
export const prose = (text) =>
  text.split(MARKED).map((part, n) => {
    if (!part || n % 3 === 0) return part;
    return n % 3 === 1 ? h("code", part) : h("time", { title: part }, moment(part) || part);
  });

/** Its spaces are kept; with other white space, or a space at either end, it is quoted. */
export const fileName = (path) =>
  h("span.path", /[\t\n\r]|^ | $/.test(path) ? JSON.stringify(path) : path);

export const empty = (symbol, title, hint) =>
  h(".empty", icon(symbol), h("h2", title), h("p", prose(hint)));

export const problem = (error) => h("p.problem", { role: "alert" }, prose(sentence(error.message)));
export const tag = (text, tone = "") => h(`span.tag.${tone}`, text);
export const card = (title, ...content) => h("section.card", h("h2", title), content);
export const credit = ({ teammate }) => teammate && `by ${teammate}`;

export const tile = (label, value, ...below) =>
  h("section.tile", h("h2", label), h(".figure", value), h(".below", below));

export function meter(share, tone = "") {
  const width = `${Math.min(100, share * 100)}%`;
  return h(`.meter.${tone}`, { "aria-hidden": "true" }, h("span", { style: { width } }));
}

export function facts(pairs) {
  const shown = (value) => (value instanceof Node ? value : String(value));
  return h(
    "dl.facts",
    Object.entries(pairs).map(([name, value]) => value && [h("dt", name), h("dd", shown(value))]),
  );
}

export function table(columns, rows) {
  const head = columns.map((name) => h("th", { scope: "col" }, name));
  const cells = (row) => row.map((cell) => h("td", cell));
  const body = rows.map((row) => h("tr", cells(row)));
  return h(".scrolls", h("table", h("thead", h("tr", head)), h("tbody", body)));
}

/** The second click of a double click lands on whatever has appeared, so it presses no button. */
export function singleClicks(element) {
  const guard = (event) => event.detail > 1 && event.stopPropagation();
  element.addEventListener("click", guard, { capture: true });
  return element;
}

export function dialog(title, ...content) {
  const properties = {
    "aria-label": title,
    onclose: () => element.remove(),
    onclick: ({ target }) => target.closest("a") && element.close(),
  };
  const element = singleClicks(h("dialog", properties, h("h2", title), content));
  document.body.append(element);
  element.showModal();
  return element;
}
