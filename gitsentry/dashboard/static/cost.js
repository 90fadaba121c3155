// What was spent, against the budget.

import { ask } from "./api.js";
import { bars } from "./chart.js";
import { fill, h } from "./dom.js";
import { compact, count, dollars, plural, spent, utcDay } from "./format.js";
import { card, choice, empty, loader, meter, prose, table, tile } from "./parts.js";

const TOKENS = {
  input_tokens: "Input",
  output_tokens: "Output",
  cache_write_tokens: "Cache write",
  cache_read_tokens: "Cache read",
};
const tokensOf = (row) => Object.keys(TOKENS).map((name) => row?.[name] ?? 0);
const allTokens = (row) => compact(tokensOf(row).reduce((a, b) => a + b));

export function cost(root) {
  let days = 30;
  const body = h(".stack");
  const load = loader(body, () => ask("cost", { days }), draw);
  const periods = [7, 30, 90].map((n) => [n, `${n} days`]);
  const period = choice("Period", periods, days, (chosen) => {
    days = chosen;
    load();
  });
  fill(root, h(".meta", period, h("span.muted", "Days are in UTC.")), body);
  return load;
}

export function budget(month) {
  const { cost, limit, warn_at } = month;
  const mark = limit ?? warn_at;
  const near = (warn_at && cost >= warn_at) || cost >= 0.8 * mark;
  const tone = limit && cost >= limit ? "bad" : near ? "warn" : "";
  return tile(
    "This month",
    [spent(month), limit && h("small", ` of ${dollars(limit)}`)],
    limit
      ? meter(cost / limit, tone)
      : mark
        ? `No limit; a warning at ${dollars(mark)}`
        : "No limit is set",
  );
}

function draw(found) {
  const { total, days, month, session_limit } = found;
  if (!total.turns && !found.month_by_day.length) {
    const hint =
      "Tokens and cost appear here once an agent has worked. Set a budget with " +
      "`git sentry config breaker.max_monthly_cost 200`.";
    return h(".card", empty("cost", `Nothing was spent in ${days.length} days`, hint));
  }
  const byDay = new Map(found.by_day.map((row) => [row.key, row]));
  const daily = (values) =>
    days.map((day) => ({ label: utcDay(day), values: values(byDay.get(day)) }));
  const chart = (name, options) => card(name, bars({ name, ...options }));
  const unseen = `${plural(total.unpriced_turns, "turn")} had no known price, so cost limits cannot see them. Give one in \`recorder.prices\`.`;
  return [
    h(
      ".tiles",
      budget(month),
      tile(`Last ${days.length} days`, spent(total), plural(total.turns, "turn")),
      tile("Tokens", allTokens(total), `${compact(total.cache_read_tokens)} read from cache`),
      tile(
        "Limit a session",
        session_limit ? dollars(session_limit) : "None",
        prose("`breaker.max_cost`"),
      ),
    ),
    total.unpriced_turns > 0 && h("p.notice.warn", prose(unseen)),
    h(
      ".cards",
      chart("This month against the budget", runningTotal(found)),
      chart("Cost a day", {
        columns: daily((row) => [row?.cost ?? 0]),
        series: ["Cost"],
        format: dollars,
      }),
      chart("Tokens a day", {
        columns: daily(tokensOf),
        series: Object.values(TOKENS),
        format: compact,
      }),
    ),
    h(
      ".cards",
      ["model", "branch", "agent"].map((by) => breakdown(by, found[`by_${by}`])),
    ),
  ];
}

function runningTotal({ month, month_by_day, days }) {
  const [year, number] = month.month.split("-").map(Number);
  const costs = new Map(month_by_day.map((row) => [row.key, row.cost ?? 0]));
  let soFar = 0;
  const columns = Array.from({ length: new Date(year, number, 0).getDate() }, (_, n) => {
    const day = `${month.month}-${String(n + 1).padStart(2, "0")}`;
    soFar += costs.get(day) ?? 0;
    return { label: utcDay(day), values: day <= days.at(-1) ? [soFar] : [] };
  });
  // A warning that lies past the limit is never reached.
  const warns = month.warn_at && month.warn_at < (month.limit ?? Infinity);
  const marks = [
    warns && ["Warning", month.warn_at, "warn"],
    month.limit && ["Limit", month.limit, "bad"],
  ];
  return { columns, series: ["So far"], format: dollars, marks: marks.filter(Boolean) };
}

function breakdown(by, rows) {
  const cells = rows.map((row) => [
    row.key || "(none)",
    count(row.turns),
    allTokens(row),
    spent(row),
  ]);
  return card(`By ${by}`, h(".figures", table([by, "Turns", "Tokens", "Cost"], cells)));
}
