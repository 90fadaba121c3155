// What was spent, against the budget.

import { bars } from "./chart.js";
import { choice, chosen } from "./controls.js";
import { fill, h } from "./dom.js";
import { compact, count, dollars, plural, spent, utcDay, utcMonth } from "./format.js";
import { live } from "./live.js";
import { card, empty, meter, prose, table, tile } from "./parts.js";

const PERIODS = {
  month: "This month",
  last: "Last month",
  "7d": "7 days",
  "30d": "30 days",
  "90d": "90 days",
};
const TOKENS = {
  input_tokens: "Input",
  output_tokens: "Output",
  cache_write_tokens: "Cache write",
  cache_read_tokens: "Cache read",
};
const tokensOf = (row) => Object.keys(TOKENS).map((name) => row?.[name] ?? 0);
const allTokens = (row) => compact(tokensOf(row).reduce((a, b) => a + b));

export function cost(root) {
  fill(
    root,
    h(".meta", choice("Period", "period", PERIODS), h("span.muted", "Days are in UTC.")),
    live("cost", () => ({ period: chosen("period", PERIODS) }), draw),
  );
}

export function budget(month) {
  const { cost, limit, warn_at } = month;
  const near = (warn_at && cost >= warn_at) || cost >= 0.8 * limit;
  const tone = limit && cost >= limit ? "bad" : near ? "warn" : "";
  return tile(
    "This month",
    [spent(month), limit && h("small", ` of ${dollars(limit)}`)],
    limit && meter(cost / limit, tone),
    standing(month),
  );
}

function standing({ cost, limit, warn_at }) {
  if (limit && cost > limit) return h("b.over", `${dollars(cost - limit)} over the limit`);
  if (limit)
    return cost < limit ? `${dollars(limit - cost)} left` : h("b.over", "The limit is reached");
  if (!warn_at) return "No limit is set";
  return `No limit; ${cost >= warn_at ? "past the" : "a"} warning at ${dollars(warn_at)}`;
}

function draw(found, { period }) {
  const { total, days, month, session_limit } = found;
  const name = period.endsWith("d") ? `Last ${days.length} days` : utcMonth(days[0]);
  const unseen = `${plural(total.unpriced_turns, "turn")} had no known price, so cost limits cannot see them. Give one in \`recorder.prices\`.`;
  const spentUp =
    `This month's budget of ${dollars(month.limit)} is spent, so the circuit breaker stops ` +
    "sessions until you resume them or raise `breaker.max_monthly_cost`.";
  return [
    month.limit && month.cost >= month.limit && h("p.notice.bad", prose(spentUp)),
    h(
      ".tiles",
      budget(month),
      period === "month"
        ? tile("Turns", count(total.turns), name)
        : tile(name, spent(total), plural(total.turns, "turn")),
      tile("Tokens", allTokens(total), `${compact(total.cache_read_tokens)} read from cache`),
      tile(
        "Limit a session",
        session_limit ? dollars(session_limit) : "None",
        prose("`breaker.max_cost`"),
      ),
    ),
    total.unpriced_turns > 0 && h("p.notice.warn", prose(unseen)),
    total.turns ? figures(found, name, period === "month") : nothing(name, month),
  ];
}

function nothing(period, { limit }) {
  const hint = "Tokens and cost appear here once an agent has worked.";
  const advice = " Set a budget with `git sentry config breaker.max_monthly_cost 200`.";
  return h(".card", empty("cost", `Nothing was spent: ${period}`, limit ? hint : hint + advice));
}

function figures(found, period, thisMonth) {
  const { days } = found;
  const byDay = new Map(found.by_day.map((row) => [row.key, row]));
  const daily = (values) =>
    days.map((day) => ({ label: utcDay(day), values: values(byDay.get(day)) }));
  const chart = (name, options) => card(name, bars({ name, ...options }));
  return [
    h(
      ".cards",
      thisMonth && chart("This month against the budget", runningTotal(found)),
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
      ["model", "branch", "agent"].map((by) => breakdown(by, found[`by_${by}`], period)),
    ),
  ];
}

function runningTotal({ month, by_day, days }) {
  const [year, number] = month.month.split("-").map(Number);
  const costs = new Map(by_day.map((row) => [row.key, row.cost ?? 0]));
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

function breakdown(by, rows, period) {
  const cells = rows.map((row) => [
    row.key || "(none)",
    count(row.turns),
    allTokens(row),
    spent(row),
  ]);
  return card(
    [`By ${by}`, h("span.muted", ` · ${period}`)],
    h(".figures", table([by, "Turns", "Tokens", "Cost"], cells)),
  );
}
