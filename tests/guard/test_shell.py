import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitsentry.guard.effects.effect import Site
from gitsentry.guard.effects.judge import judge
from gitsentry.shell.readonly import is_read_only
from gitsentry.shell.walk import MAX_COMMAND, trace
from gitsentry.shell.writes import writes

SITE = Site("/project", ("/project/.git",))
PIECES = [
    *"'\"`\\(){}[];&|<>$#*~=\n ",
    *("$(", "${", "$((", "<<E\n", "\nE\n", "<<<", "[[ ", "case ", " in ", "esac", "for ", "do "),
    *("rm -rf ", "git ", "push ", "xargs ", "bash -c ", "find ", "-exec ", "python -c ", "x", "/"),
    *("cd ", "ssh ", "docker ", "exec ", "printf ", "mv ", "--", "-", "sqlite3 ", "pwsh -c "),
]


def destructive(command):
    return any(effect.destructive for effect in judge(trace(command, "/project"), SITE))


@pytest.mark.parametrize(
    "command",
    [
        "git status --short && git diff HEAD~1 -- src | head -50",
        "for f in src/*.py; do wc -l $f; done 2>&1",
        "find . -name '*.py' | xargs grep -n TODO",
        "sed -n '10,20p' a; awk '$3 > 5 {print $1}' b >/dev/null",
        'if [[ -f a && $(cat a) == "x" ]]; then echo "$((1 + 2))"; fi',
        "case $x in a|b) ls;; *) pwd;; esac",
        "git branch -a; git stash list; git sentry status",
    ],
)
def test_read_only(command):
    assert is_read_only(trace(command, "/project"))


@pytest.mark.parametrize(
    "command",
    [
        *("ls > out", "ls &> out", "{ ls; } >> out", "ls $(make)", "cat <(make)", "./ls", "$CMD"),
        *("sed -i s/a/b/ x", "sed 'w out' x", "sed -n 's/a/b/w out' x", "sort -o x x", "uniq a b"),
        *("awk '{print > \"out\"}' x", "find . -delete", "find . -exec touch {} +", "ls | tee x"),
        *("git branch new", "git stash", "git diff --output=x", "git -c core.pager=make log"),
        *("PATH=. ls", "cat script | sh", "bash script", "ls 'unclosed", "ls )", "ls ${x:-$(a)}"),
        *("cat <<E\n$(make)\nE", 'eval "$X"', 'bash -c "ls $X"', "ls() { make; }; ls"),
        *("sed --in-pl s/a/b/ x", "sed -I '' p x", "sort --out=x x", "uniq *.txt", "xxd -ps a b"),
        *('awk \'BEGIN{print "a;" > "x"}\'', "gawk -p 1", "tree -R -H .", "file -C -m x"),
        *("git stash -m list", "git stash list --output=x", "git diff --outp=x", "git diff --$X"),
        *("git config a.b c --list", "git sentry sessions --erase-text a", "yarn --version"),
        *("ls > -", "ls > /dev/null/../../x", "ls > ${OUT:-/dev/null}", "${CMD:-ls} x"),
        *("x=rm; false && x=ls; $x a", "for c in ls rm; do $c a; done", 'sed -n "s/a/$X/p" x'),
        *("echo ls | head list | sh", "find . -exec uniq {} +", "xargs --arg-file ls rm"),
        *("env -a ls rm x", "hash -p /bin/rm ls; ls x", "man -P make ls", "let 'a[$(make)]'"),
        *("echo ${ make; }", "echo ${x:-<(make)}", "ls *(e:make:)", "cat <<E\nE\\\n\nmake\nE"),
    ],
)
def test_not_read_only(command):
    assert not is_read_only(trace(command, "/project"))


def test_writes_carry_their_text():
    command = "cd a; T=one; echo $T > x; cat <<'E' | tee -a y\n$two\nE\nprintf '%s\\n' 3 >../z 2>&1"
    found = [write[:2] for write in writes(command, "/project")]
    assert found == [("/project/a/x", "one\n"), ("/project/a/y", "$two\n"), ("/project/z", "3\n")]


PARTS = [
    *("a", "'b c'", '"d $V"', "${V}", "\\ ", "\\'", '"\\""', "$'\\x41'", "$(echo e f)"),
    *('"`echo g`"', "{h,i}", '"\\n"', "a#"),
]
WORD = st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map("".join)


@settings(max_examples=60)
@given(st.lists(WORD, min_size=1, max_size=4))
def test_words_are_those_that_bash_makes(words):
    command = "V='v w'; printf '%s\\0' " + " ".join(words)
    printed = subprocess.run(["bash", "-c", command], capture_output=True, text=True).stdout
    assert list(trace(command, "/project").calls[-1].args[1:]) == printed.split("\0")[:-1]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_judged_and_is_harmless_in_quotes(text):
    destructive(text)
    judge(trace(text, "/project", "powershell"), SITE)
    assert not destructive(f"git commit -m {shlex.quote(text)}")
    assert destructive(f"echo {shlex.quote(text)}; git reset --hard")


WRAPPERS = [
    *("bash -c {q}", "eval {q}", "ssh host {q}", "echo {q} | sh", "({c})", "{{ {c}; }}"),
    *("x=$({c} )", "if true; then {c}; fi", "sudo -u me sh -ec {q}"),
]


@given(st.lists(st.sampled_from(WRAPPERS), max_size=4))
def test_wrapping_hides_nothing(wrappers):
    command = "git clean -fd"
    for wrapper in wrappers:
        command = wrapper.format(c=" " + command, q=shlex.quote(command))
    assert destructive(command)


@pytest.mark.parametrize(
    "command",
    ["echo " + "$(" * 5000, "ls;" * 30_000, "#" * (MAX_COMMAND + 1), "a=xx;" + "a=$a$a;" * 60],
    ids=["deep", "many", "long", "doubling"],
)
def test_past_the_limits_nothing_is_read_only(command):
    assert not trace(command, "/project").complete
