// Numbers and times as people read them.

export const count = (n) => n.toLocaleString("en-US");
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const compact = (n) =>
  n.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });

export function dollars(amount) {
  if (amount === null) return "unpriced";
  const digits = amount > 0 && amount < 0.01 ? 4 : 2;
  return amount.toLocaleString("en-US", {
    style: "currency",
    currency: "USD",
    maximumFractionDigits: digits,
  });
}

/** The cost of a session or a period, which may hold turns of a model with no known price. */
export const spent = ({ cost, unpriced_turns }) =>
  dollars(cost) + (unpriced_turns && cost !== null ? " + unpriced" : "");

function local(options) {
  const { format } = new Intl.DateTimeFormat(undefined, options);
  return (time) => (Number.isNaN(Date.parse(time)) ? "" : format(Date.parse(time)));
}

export const clock = local({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
export const second = local({ timeStyle: "medium", hourCycle: "h23" });
export const day = local({ weekday: "long", day: "numeric", month: "long", year: "numeric" });
export const moment = local({ dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
export const utcDay = local({ day: "numeric", month: "short", timeZone: "UTC" });
export const utcMonth = local({ month: "long", year: "numeric", timeZone: "UTC" });
export const bytes = (n) => (n < 1000 ? plural(n, "byte") : `${compact(n)}B`);

export function duration(seconds) {
  if (seconds < 60) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  if (seconds < 172800) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  return seconds < 60 ? "just now" : `${duration(seconds)} ago`;
}

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
