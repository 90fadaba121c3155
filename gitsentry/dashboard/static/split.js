// A list beside the details of its chosen row. On a narrow screen, one or the other.

import { field, go } from "./address.js";
import { fill, h } from "./dom.js";
import { follow } from "./live.js";

const narrow = matchMedia("(max-width: 900px)");

/** `show` makes the details for an id. Their own fields, `inner`, go when the row changes. */
export function split(header, show, inner = []) {
  const choose = (id, replace) =>
    go({ ...Object.fromEntries(inner.map((name) => [name, ""])), id }, replace);
  const rows = h(".rows");
  const detail = h("article.detail", { tabindex: 0, "aria-label": "Details" });
  const back = h("button.back", { onclick: () => choose("") }, "← Back");
  const element = h(".split", h(".list", header, rows), h(".side", back, detail));
  let offered = {}; // shown while the address names no row
  let shown;
  let listScroll;

  const current = () => rows.querySelector(`.row[data-key="${CSS.escape(shown)}"]`);
  // One Tab leaves the list; the arrows move within it.
  function mark() {
    const [all, marked] = [[...rows.querySelectorAll(".row")], current()];
    for (const row of all) {
      row.ariaCurrent = row === marked;
      row.tabIndex = row === (marked ?? all[0]) ? 0 : -1;
    }
  }
  new MutationObserver(mark).observe(rows, { childList: true });

  function turn(open) {
    if (open) listScroll = scrollY;
    element.classList.toggle("open", open);
    if (!narrow.matches) return;
    scrollTo(0, open ? 0 : listScroll);
    (open ? back : current())?.focus({ preventScroll: open || listScroll > 0 });
  }

  function update() {
    if (Boolean(field("id")) !== element.classList.contains("open")) turn(Boolean(field("id")));
    const wanted = field("id") || offered.id;
    element.classList.toggle("bare", !wanted);
    if (wanted === shown) return;
    shown = wanted;
    mark();
    fill(detail, wanted && show(wanted)).scrollTo(0, 0);
  }

  return {
    element: follow(element, update),
    rows,
    row(id, ...content) {
      // Moving on by keyboard leaves no trail for Back.
      const onclick = ({ detail }) =>
        id !== field("id") && choose(id, detail === 0 && Boolean(field("id")));
      return h("button.row", { "data-key": id, onclick }, content);
    },
    /** The first id of a list stays on show as newer ones arrive, until `filter` changes. */
    offer(id, ...filter) {
      if (!offered.id || offered.filter !== String(filter))
        offered = { id, filter: String(filter) };
      update();
    },
  };
}
