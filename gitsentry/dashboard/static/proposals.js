// The proposals that wait. A card is made once and never moves, so that what is typed into it
// stays, and no other card slides under the pointer when it is decided.

import { ask, readOnly } from "./api.js";
import { fill, h, printable } from "./dom.js";
import { ago, dotted, plural } from "./format.js";
import { follow, refresh } from "./live.js";
import { problem, prose, singleClicks } from "./parts.js";

const drafts = {
  get: (id) => (readOnly ? null : sessionStorage.getItem(`wording ${id}`)),
  set: (id, text) => sessionStorage.setItem(`wording ${id}`, text),
};

export function proposals() {
  const box = singleClicks(h(".proposals"));
  const cards = new Map();
  return follow(box, async (news) => {
    const open = news && (await ask("proposals").catch(() => null)); // the banner says why
    if (!open) return;
    for (const [id, card] of cards) {
      if (open.some((one) => one.id === id) || card.dataset.touched) continue;
      card.remove();
      cards.delete(id);
    }
    for (const one of open)
      if (!cards.has(one.id)) box.append(cards.set(one.id, proposal(one)).get(one.id));
  });
}

function proposal({ id, becomes, text, times, last }) {
  const touch = () => (card.dataset.touched = "yes");
  const oninput = () => {
    touch();
    drafts.set(id, wording.value);
  };
  const wording = h("textarea", { rows: 1, "aria-label": "Wording", readonly: readOnly, oninput });
  wording.value = drafts.get(id) ?? printable(text);
  const failure = h(".across");
  const about = h(
    ".meta",
    h("h2", `Proposed ${becomes}`),
    h("span.muted", dotted(`Seen ${plural(times, "time")}`, ago(last))),
  );

  const act = (label, look, query, fields, then) => {
    const onclick = async () => {
      touch();
      fill(failure);
      const buttons = card.querySelectorAll("button");
      for (const button of buttons) button.disabled = true;
      try {
        then(await ask(query, { id, ...fields() }));
        refresh(true);
      } catch (error) {
        fill(failure, problem(error));
      }
      for (const button of buttons) button.disabled = false;
    };
    return h(`button.${look}`, { onclick }, label);
  };
  const own = () => ({ text: wording.value === printable(text) ? text : wording.value });
  const approved = ({ path, proposal }) =>
    decided(
      path ? `Wrote the draft \`${path}\`, to read before you commit it: ` : "Added the rule: ",
      proposal.text,
    );
  const buttons = h(
    ".buttons",
    act(
      "Reject",
      "",
      "reject",
      () => ({}),
      () => decided("Rejected: ", text),
    ),
    act("Approve", "primary", "approve", own, approved),
  );

  function waiting() {
    card.className = "card proposal";
    fill(card, about, wording, !readOnly && buttons, failure);
  }

  function decided(verdict, what) {
    const undo = act("Undo", "small", "reopen", () => ({}), waiting);
    card.style.minHeight = `${card.getBoundingClientRect().height}px`;
    card.className = "card decided";
    const said = h("p", { role: "status" }, h("b", prose(verdict)), prose(what));
    fill(card, undo, said, failure);
    undo.focus({ preventScroll: true });
  }

  const card = h("section");
  waiting();
  return card;
}
