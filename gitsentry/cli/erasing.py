"""Telling where erased text may still be."""

from gitsentry.base.text import some
from gitsentry.cli.output import say
from gitsentry.memory.forget import Erased


def show_remains(result: Erased) -> None:
    if result.team_fault:
        say(
            (f"The text is still on the team's server: {result.team_fault}.", "yellow"),
            " It goes at the next `git sentry team publish` or background run.",
        )
    if result.published:
        say(
            (f"The brain was published, so the text may be in {some(result.published)}.", "yellow"),
            " Run `git sentry brain publish` again and force-push it; clones keep their copies.",
        )
