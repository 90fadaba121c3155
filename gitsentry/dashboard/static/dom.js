// Building elements. Strings become text nodes, so stored text can never be markup.

const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]/gu;

/** Spells out controls and direction overrides, which could disguise a command or a diff. */
export const printable = (text) =>
  String(text)
    .replaceAll("\r\n", "\n")
    .replace(UNSEEN, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

const nodes = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : printable(child)));

function build(make, spec, children) {
  const [tag, ...classes] = spec.split(".");
  const element = make(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** `h("button.primary", {onclick}, "Restore")` */
export const h = (spec, ...children) => build((tag) => document.createElement(tag), spec, children);

export const svg = (spec, ...children) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), spec, children);

export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

const ICONS = {
  shield: "M12 3l8 3v6c0 4.5-3.5 7.5-8 9-4.5-1.5-8-4.5-8-9V6zM8.5 12l2.5 2.5 4.5-5",
  savepoint: "M8 12a4 4 0 108 0 4 4 0 10-8 0M2 12h6M16 12h6",
  restore: "M4 5v5h5M4.5 10a8 8 0 11.5 5.5",
  risk: "M12 4l9.5 16h-19zM12 10v4M12 17v.1",
  block: "M3 12a9 9 0 1018 0 9 9 0 10-18 0M5.7 5.7l12.6 12.6",
  override: "M5 11h14v9H5zM8 11V7a4 4 0 017.6-1.7",
  handoff: "M4 8h15M15 4l4 4-4 4M20 16H5M9 12l-4 4 4 4",
  session: "M3 5h18v14H3zM7 10l3 2.5L7 15M13 15h4",
  cost: "M4 20h16M7 16v-4M12 16V5M17 16V9",
  memory: "M6 3h12v18l-6-4-6 4z",
  change: "M4 20l1-4L16.5 4.5a2.1 2.1 0 013 3L8 19zM14.5 6.5l3 3",
  person: "M8 8a4 4 0 108 0 4 4 0 10-8 0M4.5 20a7.5 5.5 0 0115 0",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  ok: "M5 12.5l4.5 4.5L19 7.5",
  theme: "M20 14.5A8.5 8.5 0 019.5 4 8.5 8.5 0 1020 14.5z",
  keys: "M2 6h20v12H2zM6 10h.1M10 10h.1M14 10h.1M18 10h.1M7 14h10",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
