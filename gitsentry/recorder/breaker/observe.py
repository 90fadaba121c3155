"""Recording one hook event, and judging the session by it."""

from gitsentry.base.events import Event
from gitsentry.config.general import EVERYTHING
from gitsentry.project import Project
from gitsentry.recorder import hooked, store
from gitsentry.recorder.breaker import policy, status
from gitsentry.recorder.breaker.attempts import tree_state, unmasked
from gitsentry.recorder.breaker.judge import Stuck, Verdict, judge, stuck
from gitsentry.recorder.breaker.rules import Budget, Notice, Rule
from gitsentry.recorder.tape import Tape, edit
from gitsentry.recorder.tools import current_savepoint, record_call
from gitsentry.recorder.transcripts.hosts import HOSTS

# The events that a request to the model follows. At the others, there is nothing to stop.
STOPPABLE = ("prompt", "after_tool", "after_batch")
_JUDGED = (*STOPPABLE, "turn_end")


def watch(project: Project, event: Event) -> Verdict:
    event = event._replace(
        tool=event.tool and unmasked(event.tool), batch=tuple(map(unmasked, event.batch))
    )
    rules = policy.load(project) if project.level >= EVERYTHING else None
    savepoint = current_savepoint(project)
    # Git runs before the transaction, so that parallel calls do not wait for it.
    tree = tree_state(project) if rules and _newly_failed(project, event) else ""

    def work(tape: Tape) -> tuple[bool, Verdict]:
        behind = hooked.record(project, tape, event, savepoint)
        loop = Stuck()
        for tool in hooked.new_calls(tape, event):
            call = record_call(project, tape, tool, event.agent, savepoint, tree)
            loop = max(loop, stuck(tape, rules, call)) if rules else loop
        if event.kind == "prompt":
            trip = status.in_force(tape.state.get("trip"))
            if not trip or trip.ends_at_prompt:
                tape.state.pop("trip", None)
                status.unmark(project, tape.id)
        if not rules or event.kind not in _JUDGED:
            return behind, Verdict()
        verdict = judge(project, tape, rules, loop, Rule if event.kind in STOPPABLE else None)
        return behind, verdict._replace(notices=verdict.notices + _unmetered(tape, rules, event))

    behind, verdict = edit(project, event.session, work)
    if behind:
        project.maintain_soon()
    return verdict


def _newly_failed(project: Project, event: Event) -> bool:
    query = "SELECT 1 FROM calls WHERE session = ? AND id = ?"
    return any(
        not tool.id
        or not store.rows(project, query, [store.storable(s) for s in (event.session, tool.id)])
        for tool in filter(None, (event.tool, *event.batch))
        if tool.failed
    )


def _unmetered(tape: Tape, rules: policy.Policy, event: Event) -> tuple[Notice, ...]:
    if event.host in HOSTS or tape.state.get("told_unmetered"):
        return ()
    budgets = (rule for rule in rules.rules if isinstance(rule, Budget) and rule.measure != "time")
    if not any(budget.limit for budget in budgets):
        return ()
    tape.state["told_unmetered"] = True
    message = f"{event.host} reports no usage, so limits on cost, tokens and turns cannot see it"
    return (Notice("unpriced", message, tape.id),)
