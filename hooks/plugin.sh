# The hook of the Claude Code plugin, which does not hold the program itself.
set -- hook claude --from plugin
shortcut=${CLAUDE_PROJECT_DIR:-.}/.git/sentry/resident.sh # a resident process leaves it
(
	[ ! -O "$shortcut" ] || . "$shortcut"
	command -v git-sentry >/dev/null && exec git-sentry "$@"
	git config alias.sentry >/dev/null && exec git sentry "$@"
) || echo '{"systemMessage": "The gitsentry plugin cannot start git-sentry, so nothing is guarded. Install it and put it on the PATH."}'
