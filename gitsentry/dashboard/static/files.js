// Who wrote each line of a file and why, and the files that only save points have.

import { field, go, link } from "./address.js";
import { restoreButton } from "./confirm.js";
import { FROM_THE_TOP, choice, chosen, searchBox } from "./controls.js";
import { fill, h } from "./dom.js";
import { ago, bytes, dotted, moment, plural } from "./format.js";
import { checked, follow, live, loaded } from "./live.js";
import { empty, facts, fileName, prose, tag } from "./parts.js";
import { sessionLink } from "./sessions.js";
import { split } from "./split.js";

const LISTS = { files: "Who wrote what", lost: "Lost files" };

export function files(root) {
  const body = h(".whole");
  let shown;
  follow(body, () => {
    const list = chosen("show", LISTS);
    if (list !== shown) fill(body, list === "lost" ? checked("lost", {}, lost) : browser());
    shown = list;
  });
  fill(root, choice("Show", "show", LISTS, { ...FROM_THE_TOP, q: "", line: "" }), body);
}

function browser() {
  const panes = split(h(".bar", searchBox("Search file names")), blame, ["line"]);
  const row = ({ path, changed }) =>
    panes.row(
      path,
      h("span.main", fileName(path), changed && h("span.muted", `Changed ${ago(changed)}`)),
    );
  const draw = ({ items, total }, { query }) => {
    panes.offer(items[0]?.path, query);
    const rest = total - items.length;
    return [
      items.map(row),
      rest > 0 && h("p.aside", `Search to find ${plural(rest, "more file")}.`),
      !total && empty("file", query ? "No match" : "No file yet", "Ignored files are not listed."),
    ];
  };
  live("files", () => ({ query: field("q") }), draw, panes.rows);
  panes.element.classList.add("slim");
  return panes.element;
}

const blame = (path) => [
  h("header", h("h2", fileName(path))),
  checked("blame", { path }, ({ runs, lines, by_agents, note }) => [
    lines > 0 &&
      h(
        "p.muted",
        `Agents wrote ${by_agents} of ${plural(lines, "line")}. Choose a line to see why.`,
      ),
    runs.length > 0 &&
      h(
        ".file.blame",
        runs.map((one) => run(path, one)),
      ),
    note && h("p.muted", note),
  ]),
];

/** Neighbouring lines of one origin. Its reason opens below it. */
function run(path, { line, texts, session, host, asked, author, commit, time }) {
  const isOpen = () => field("line") >= line && field("line") < line + texts.length;
  const onclick = () => getSelection().isCollapsed && go({ line: isOpen() ? "" : line }, true);
  const who = session ? dotted(host || "agent", asked) : commit ? author : "No known agent";
  const origin = h(
    "button.origin",
    { "data-key": `line ${line}`, title: dotted(who, time && moment(time)) },
    h("span", prose(who)),
  );
  const text = (content, n) => h(".line", h("span.number", line + n), h("span.text", content));
  const reason = h(".reason");
  follow(reason, () => {
    origin.ariaExpanded = isOpen();
    if (isOpen() !== Boolean(reason.firstChild))
      fill(reason, isOpen() && loaded("why", { path, line }, why));
  });
  return [
    h(`.run.${session ? "info" : ""}`, { onclick }, origin, h(".lines", texts.map(text))),
    reason,
  ];
}

function why(found) {
  const { session, prompt, explanation, change, commit } = found;
  const said = (text) => text && h("span", prose(text));
  return [
    !session && h("p", "No agent is known to have written these lines."),
    facts({
      "You asked": session && said(prompt || "The prompt is not kept on this machine."),
      "Agent said": said(explanation),
      Call: found.command || found.tool,
      Tests: said(found.tests.join("\n")),
      Agent: session && dotted(found.host, found.model, found.time && moment(found.time)),
      "Shared by": found.shared_by,
      Commit: commit ? `${commit.slice(0, 12)} ${found.subject} (${found.author})` : "Not yet",
    }),
    found.recorded &&
      h(
        ".meta",
        sessionLink(session, "Replay the session"),
        change && h("a", { href: link("timeline", { id: `change:${change}` }) }, "See the step"),
      ),
  ];
}

function lost({ items, total }) {
  if (!total) {
    const hint = "A file that was deleted with work that no commit has would be listed here.";
    return h(".card", empty("ok", "No file is lost", hint));
  }
  const item = ({ path, savepoint, time, size, how }) =>
    h(
      "li",
      h("div", fileName(path), h("p.muted", dotted(bytes(size), `saved ${moment(time)}`))),
      tag(how, "bad"),
      restoreButton("Restore", savepoint, { paths: [path] }),
    );
  return h(
    "section.card",
    h("h2", `${plural(total, "file")} that only save points have`),
    h("ul.lost", items.map(item)),
    total > items.length && h("p.muted", prose("`git sentry lost` lists the older ones too.")),
  );
}
