// Answers from the data inside an exported file.

export const snapshot = JSON.parse(document.getElementById("snapshot")?.textContent ?? "null");

const PAGE = 50;
const keyOf = (name, fields) => JSON.stringify([name, Object.entries(fields).sort()]);
const answers = new Map(snapshot?.answers.map(([name, fields, a]) => [keyOf(name, fields), a]));

function page(found, start) {
  const [from, to] = [Number(start), Number(start) + PAGE];
  return { items: found.slice(from, to), next: found.length > to ? to : "" };
}

function holdsAll(query, ...texts) {
  const whole = texts.flat().join("\n").toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => whole.includes(word));
}

const LISTS = {
  event: ({ id }) => snapshot.events.find((event) => event.id === id),
  timeline({ kinds, session, before }) {
    const wanted = (e) => (!kinds || kinds.includes(e.kind)) && (!session || e.session === session);
    return page(snapshot.events.filter(wanted), before);
  },
  sessions({ query, offset }) {
    const wanted = (s) =>
      holdsAll(query, s.asked, s.title, s.id, s.name, s.host, s.branch, s.model);
    return page(snapshot.sessions.filter(wanted), offset);
  },
  memory({ query, page: start }) {
    const wanted = (m) => holdsAll(query, m.text, m.kind, m.files, m.tags, m.key, m.author);
    const notes = query ? ["An exported file is searched by exact words only."] : [];
    return { ...page(snapshot.memories.filter(wanted), start), notes };
  },
};

export const exported = (name, fields) => LISTS[name]?.(fields) ?? answers.get(keyOf(name, fields));
