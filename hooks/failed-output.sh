# Claude Code sources this before each shell command, in bash or zsh. It shows the model a failed
# command's output whatever a hook answers, so the file that holds that output is redacted before
# the shell exits. The command, its exit status and the user's permission rules are untouched.
# The caller defines _gitsentry_redact, which works on its stdout.

_gitsentry_after() {
	[ "$1" = 0 ] || [ ! -s /dev/fd/8 ] ||
		(PATH=$_gitsentry_path && export PATH && _gitsentry_redact) >&8 </dev/null || :
}

if [ -f /dev/fd/1 ] && [ "${GITSENTRY_OUTER_SHELL-}" != "$PPID" ]; then
	exec 8>&1
	_gitsentry_path=$PATH # the command may leave one without git
	_gitsentry_line=${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}}
	case $_gitsentry_line in
	*"eval "*trap* | *"eval "*"exec "* | *"eval "*"source "* | *"eval "*[![:alnum:].]". "*)
		# It, or a script that it sources, may replace our trap or this shell. So it gets its own.
		GITSENTRY_OUTER_SHELL=$$ "${BASH-${ZSH_ARGZERO-zsh}}" -c "$_gitsentry_line" 8>&-
		_gitsentry_status=$?
		_gitsentry_after $_gitsentry_status 2>/dev/null
		exit $_gitsentry_status
		;;
	esac
	trap '{ _gitsentry_after $?; } 2>/dev/null' EXIT
fi
