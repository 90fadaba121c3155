# Git 2.54 and newer source this from config, with `name` set, before they run the hook file.
# It stands in when that file is not gitsentry's, so that each hook runs once.
python=@PYTHON@ program=@PROGRAM@

@SENTRY@

file=$(git rev-parse --git-path "hooks/$name")
is_ours "$file" && exit 0
is_ours "$file.legacy" && [ -x "$file" ] && grep -q pre-commit.com "$file" && exit 0
export GITSENTRY_STANDING_IN=1
sentry "$@"
