# Usage: resident.sh [-n] PYTHON -EP -m gitsentry WORD...    (run by sh, or sourced in a subshell)
# Has the repository's resident process do that command, or else runs it.
# With -n it exits 75, with stdin unread, if there is no resident to ask.
# gitsentry/resident/__init__.py describes the exchange. Each program started here costs about 1 ms.

only_ask=
[ "$1" != -n ] || { only_ask=1 && shift; }
python=$1
shift 4

# Sets `folder` from the nearest store's address file. A copied repository's file is not its own.
locate() {
	cd -P . || return
	dir=$PWD
	while [ -n "$dir" ]; do
		store=$dir/.git/sentry
		if [ -f "$dir/.git" ] && IFS= read -r line <"$dir/.git"; then
			line=${line#gitdir: }
			case $line in /*) ;; *) line=$dir/$line ;; esac
			[ ! -f "$line/commondir" ] || line=$line/../..
			store=$line/sentry
		fi
		if [ -d "$store" ]; then
			[ -O "$store/resident" ] || return
			{ read -r line && IFS= read -r folder && IFS= read -r dir; } <"$store/resident" || return
			[ "$line" = 1 ] && [ "$store" -ef "$dir" ] && [ -O "$folder" ] && [ -p "$folder/bell" ]
			return
		fi
		case $dir in */*) dir=${dir%/*} ;; *) dir= ;; esac
	done
	return 1
}

ask() {
	set -C
	for slot in 0 1 2 3 4 5 6 7 none; do
		[ $slot != none ] && [ -d "$folder" ] || return
		true >"$folder/$slot" && break
	done
	set +C
	{
		printf '%s\0' "$python" "$PWD" $# "$@" && umask && export -p && printf '\0%s\0' "$input"
	} >>"$folder/$slot" || return
	# A pipe that is first opened for both ends opens at once, whether or not the resident lives.
	ring 7<>"$folder/$slot.reply" 8<"$folder/$slot.reply"
}

# Our own writing end goes first, so that the resident's death is an end of file.
ring() {
	exec 7>&-
	printf %s $slot 1<>"$folder/bell" || return
	mind >/dev/null &
	out= err= code=
	while IFS= read -r line; do
		case $line in
		o*) out=$out${line#o}$newline ;;
		e*) err=$err${line#e}$newline ;;
		*) code=${line#x} && break ;;
		esac
	done <&8
	kill $! && wait $!
	[ -n "$code" ]
}

# `read` has no time limit, so a slow answer starts a process that ends a resident that hangs.
mind() {
	earlier=$!
	trap '[ "$!" = "$earlier" ] || { kill -9 $!; wait $!; }; exit' TERM
	sleep 2 &
	wait $!
	trap - TERM
	exec "$python" -EP -m gitsentry resident mind "$folder" $slot <&8
}

newline='
'
unset input out err # as exported variables, they could be too long for a new process
case $GITSENTRY_RESIDENT:$1:$2 in
0:* | *:git-hook:pre-push | *:git-hook:reference-transaction) ;; # these two read git's stream
*)
	input=
	if locate 2>/dev/null && { [ "$1" = git-hook ] || [ -t 0 ] || input=$(cat); }; then
		if ask "$@" 2>/dev/null; then
			printf %s "$out"
			printf %s "$err" >&2
			exit "$code"
		fi
		printf %s "$input" | GITSENTRY_ASKED=1 "$python" -EP -m gitsentry "$@"
		exit
	fi
	;;
esac
[ -z "$only_ask" ] || exit 75
GITSENTRY_ASKED=1 exec "$python" -EP -m gitsentry "$@"
