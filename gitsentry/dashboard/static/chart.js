// Bar charts, in plain elements so that they resize with their card.

import { h } from "./dom.js";

/** The least round number that is not below `value`. */
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 2, 3, 4, 5, 6, 8, 10].find((step) => step * unit >= value);
}

/**
 * Each of `columns` is {label, values}: one stacked value for each of `series`.
 * `marks` are [name, value, tone] lines across the chart.
 */
export function bars({ name, columns, series, format, marks = [] }) {
  const sum = ({ values }) => values.reduce((a, b) => a + b, 0);
  const top = ceiling(Math.max(...columns.map(sum), ...marks.map(([, value]) => value)) || 1);
  const share = (value) => `${(value / top) * 100}%`;
  const column = ({ label, values }) => {
    const said = values.map((value, n) => `${series[n]} ${format(value)}`).join(", ");
    const pieces = values.map((value, n) => h(`span.s${n}`, { style: { height: share(value) } }));
    const title = values.length ? `${label}: ${said}` : label;
    return h(".column", { title, role: "img", "aria-label": title }, pieces);
  };
  const rule = (value, tone, text) =>
    h(`.rule.${tone}`, { style: { bottom: share(value) } }, h("span", text));
  // Each label stands under its own column.
  const every = Math.ceil(columns.length / 4);
  const label = (one, n) => h("span", n % every === 0 && one.label);
  return h(
    "figure.chart",
    { "aria-label": name },
    h(
      ".plot",
      [0, top / 2, top].map((value) => rule(value, "grid", format(value))),
      columns.map(column),
      marks.map(([text, value, tone]) => rule(value, tone, `${text} ${format(value)}`)),
    ),
    h(".axis", columns.map(label)),
    series.length > 1 &&
      h(
        ".legend",
        series.map((text, n) => h("span", h(`i.s${n}`), text)),
      ),
  );
}
