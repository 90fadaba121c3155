# The hook of the Claude Code plugin, which does not hold the program itself.
if command -v git-sentry >/dev/null; then
	git-sentry hook claude --from plugin
elif git config alias.sentry >/dev/null; then
	git sentry hook claude --from plugin
else
	false
fi || echo '{"systemMessage": "The gitsentry plugin cannot start git-sentry, so nothing is guarded. Install it and put it on the PATH."}'
