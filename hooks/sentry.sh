sentry() {
	if [ -x "$python" ] && [ -f "$program" ]; then
		(set -- "$python" -EP -m gitsentry git-hook "$name" "$@" && . "$program")
	elif command -v git-sentry >/dev/null; then
		git-sentry git-hook "$name" "$@"
	else
		printf '%s\n' "gitsentry: the $name hook cannot run: it is no longer installed in $python." \
			"Install it again and run \`git sentry init\`. To skip the secret check once, use --no-verify." >&2
		case $name in pre-rebase | reference-transaction | post-index-change) return 0 ;; esac
		return 1
	fi
}

is_ours() {
	[ -x "$1" ] && { read -r line && read -r line; } <"$1" && [ "${line%:*}" = "# gitsentry hook" ]
}
