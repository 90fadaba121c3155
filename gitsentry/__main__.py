"""The `git-sentry` program. Hooks are dispatched here, before the CLI library is loaded."""

import sys


def main() -> None:
    match sys.argv[1:]:
        case ["hook", host, *args] if not host.startswith("-"):
            from gitsentry.hosts.agent_hook import run

            sys.exit(run(host, args))
        case ["git-hook", name, *args] if not name.startswith("-"):
            from gitsentry.hosts.git_hook import run as run_git_hook

            sys.exit(run_git_hook(name, args))
        case ["statusline"]:
            from gitsentry.hosts.statusline import run as run_statusline

            sys.exit(run_statusline())
        case ["scan", *options] if (code := _quick_scan(options)) is not None:
            sys.exit(code)
        case _:
            from gitsentry.cli.main import run as run_cli

            run_cli()


def _quick_scan(options: list[str]) -> int | None:
    from gitsentry.cli.findings import quick_scan

    return quick_scan(options)


if __name__ == "__main__":
    main()
