"""A step is what one feature does in one hook. A fault is reported under the step's name."""

from collections.abc import Callable, Mapping

from gitsentry.base.events import Answer, Event, GitHook
from gitsentry.project import Project

AgentSteps = Mapping[str, Callable[[Project, Event, Answer], None]]
GitSteps = Mapping[str, Callable[[Project, GitHook, Answer], None]]
