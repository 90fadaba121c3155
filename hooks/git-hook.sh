#!/bin/sh
# gitsentry hook: @NAME@
# `git sentry uninstall` removes this file and puts back the hook that was here.@NOTE@
name=@NAME@ python=@PYTHON@ program=@PROGRAM@
here=${0%/*}
common=$here/@UP@

@SENTRY@

# Sets `next` to the hook that git would run if gitsentry were not installed.
find_next() {
	next=$here.kept/$name
	[ -x "$next" ] && return
	[ @UP@ != .. ] && IFS= read -r next <"$here.beside" && next=$next/$name && [ -x "$next" ]
}

read_input() {
	input=
	while IFS= read -r line; do input="$input$line
"; done
}

# A link to this file under another name stands for the hook that was here.
if [ -L "$0" ] && [ "${0##*/}" != "$name" ]; then
	exec "$here.kept/${0##*/}" "$@"
fi
if [ -n "$GITSENTRY_PROBE" ]; then
	sentry "$@"
	exit 1
fi

case $name in
pre-commit | pre-merge-commit | pre-applypatch)
	sentry "$@" || exit
	find_next || exit 0
	staged=$(git write-tree 2>/dev/null)
	"$next" "$@" || exit
	# What that hook staged has not been checked yet.
	[ "$staged" = "$(git write-tree 2>/dev/null)" ] || sentry "$@"
	exit
	;;
commit-msg | pre-rebase)
	sentry "$@" || exit
	;;
pre-push)
	read_input
	printf %s "$input" | sentry "$@" || exit
	if find_next; then
		printf %s "$input" | "$next" "$@"
	elif [ -d "$common/lfs/objects" ]; then
		# Git LFS cannot install its own hook where this one is.
		printf %s "$input" | git lfs pre-push "$@"
	fi
	exit
	;;
reference-transaction)
	# Git locks packed-refs to delete a ref, but not to drop the loose copy of one it has packed.
	if [ "$1" = prepared ] && { [ -e "$common/packed-refs.lock" ] || [ -d "$common/reftable" ]; }; then
		input= deleted=
		while read -r old new ref; do
			line="$old $new $ref
"
			input=$input$line
			case $new in *[!0]*) continue ;; esac
			case $ref in refs/heads/* | refs/stash) deleted=$deleted$line ;; esac
		done
		[ -z "$deleted" ] || printf %s "$deleted" | sentry "$@" || exit
		find_next || exit 0
		printf %s "$input" | "$next" "$@"
		exit
	fi
	;;
post-index-change)
	# This runs before any commit, so it can put back hooks that another installer replaced.
	# It also notices hooks that the overlay forwards only once they exist.
	stale=
	for other in @CHECKED@; do
		is_ours "$here/$other" || is_ours "$here/$other.legacy" || stale=1
	done
	if [ @UP@ != .. ] && IFS= read -r beside <"$here.beside"; then
		for other in prepare-commit-msg post-commit; do
			[ -x "$beside/$other" ] && [ ! -e "$here/$other" ] && stale=1
		done
	fi
	[ -z "$stale" ] || sentry
	;;
esac
find_next || exit 0
exec "$next" "$@"
# end of the gitsentry hook
