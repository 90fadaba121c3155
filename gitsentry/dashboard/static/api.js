// Where answers come from: the server, or the snapshot inside an exported file.

import { exported, snapshot } from "./snapshot.js";

export const readOnly = snapshot !== null;

/** Moves the token out of the address, where it would be copied, to where other tabs find it. */
export function takeToken() {
  const given = location.hash.match(/^#token=([\w-]+)$/);
  if (!given || readOnly) return;
  localStorage.setItem("token", given[1]);
  history.replaceState(null, "", "#/timeline");
}

export class Unauthorized extends Error {}

/** An export holds only so much, and offers no link to the rest. */
export const has = (name, fields) => !readOnly || exported(name, fields) !== undefined;

export async function ask(name, fields = {}) {
  if (!has(name, fields)) throw new Error("this is not part of the exported file.");
  if (readOnly) return exported(name, fields);
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${localStorage.getItem("token")}` },
    body: JSON.stringify(fields),
  }).catch(() => {
    throw new Error("the server does not answer. Start it with `git sentry dashboard`.");
  });
  if (response.status === 401) throw new Unauthorized("this page has no valid token.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
