// Where answers come from: the server, or the snapshot inside an exported file.

export const snapshot = JSON.parse(document.getElementById("snapshot")?.textContent ?? "null");
export const readOnly = snapshot !== null;

/** Moves the token out of the address, where it would be copied or bookmarked. */
export function takeToken() {
  const given = location.hash.match(/^#token=([\w-]+)$/);
  if (!given || readOnly) return;
  sessionStorage.setItem("token", given[1]);
  history.replaceState(null, "", "#/timeline");
}

export class Unauthorized extends Error {}

export async function ask(name, fields = {}) {
  if (readOnly) return fromSnapshot(name, fields);
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}` },
    body: JSON.stringify(fields),
  }).catch(() => {
    throw new Error("the server does not answer. Start it with `git sentry dashboard`.");
  });
  if (response.status === 401) throw new Unauthorized("this page has no valid token.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const PAGE = 50;
const keyOf = (name, fields) => JSON.stringify([name, Object.entries(fields).sort()]);
const answers = new Map(snapshot?.answers.map(([name, fields, a]) => [keyOf(name, fields), a]));

function fromSnapshot(name, fields) {
  if (name === "timeline") {
    const { kinds, session, before } = fields;
    const start = snapshot.events.findIndex((event) => event.id === before) + 1;
    const found = snapshot.events
      .slice(start)
      .filter((e) => (!kinds || kinds.includes(e.kind)) && (!session || e.session === session));
    return { items: found.slice(0, PAGE), next: found.length > PAGE ? found[PAGE - 1].id : "" };
  }
  if (name === "memory") {
    const words = fields.query.toLowerCase().split(/\s+/);
    const holdsAll = ({ text }) => words.every((word) => text.toLowerCase().includes(word));
    const notes = fields.query ? ["An exported file is searched by exact words only."] : [];
    return { items: snapshot.memories.filter(holdsAll), notes };
  }
  const answer = answers.get(keyOf(name, fields));
  if (answer === undefined) throw new Error("this is not part of the exported file.");
  return answer;
}
