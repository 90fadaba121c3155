import random

from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import rsa
from hypothesis import given, settings
from hypothesis import strategies as st

from gitsentry.savepoints.hunks import compared
from tests.savepoints.helpers import files, save


def noise(length):
    letters = "abcdefghjkmnpqrstuvwxyzABCDEFGH23456789"
    return "".join(random.Random(length).choices(letters, k=length))


def shown_between(repo, before, after):
    repo.write(before)
    save(repo)
    repo.write(after)
    return repo.sentry("diff").stdout


def test_the_middle_of_a_private_key_is_not_shown(repo):
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption())
    lines = pem.decode().splitlines(True)
    for edited in (lines[:12] + lines[13:], lines[1:]):
        shown = shown_between(repo, {"key.txt": pem}, {"key.txt": "".join(edited)})
        assert "key.txt" in shown
        assert not [line for line in lines[1:-2] if line.strip() in shown]


def test_a_password_far_below_its_column_heading_is_not_shown(repo):
    rows = "user,password\n" + "".join(f"user{n},{noise(14 + n)}\n" for n in range(12))
    shown = shown_between(repo, {"users.csv": rows}, {"users.csv": rows + f"new,{noise(13)}\n"})
    assert "+new," in shown and noise(13) not in shown and noise(25) not in shown


def test_a_dotenv_file_is_named_but_not_shown(repo):
    shown = shown_between(repo, {}, {"api/.env.local": "DOOR=plainword\n"})
    assert "api/.env.local" in shown and "plainword" not in shown


def test_git_can_apply_a_patch_of_ordinary_text(repo):
    long = [f"line {n}\n" for n in range(40)]
    repo.commit({"long": "".join(long), "old": "same\n" * 9, "gone": "x\n", "run": "a", "b c": ""})
    save(repo)
    (repo / "old").rename(repo / "new")
    (repo / "gone").unlink()
    (repo / "run").chmod(0o755)
    repo.write({"long": "".join(long[1:20] + long[21:]) + "end", "run": "b\n", "b c": "d\n"})
    repo.write({"empty": "", "src/added.py": "x = 1\n"})
    wanted, patch = files(repo), repo.sentry("diff").stdout
    repo.git("reset", "-q", "--hard")
    repo.git("clean", "-qfd")
    (repo / ".git/change.patch").write_text(patch)
    repo.git("apply", ".git/change.patch")
    assert files(repo) == wanted


texts = st.lists(st.sampled_from(["a", "b", "", "é", "-- x", "@@", "\f", "\u2028"]), max_size=25)


@settings(max_examples=100)
@given(texts, texts)
def test_the_lines_turn_the_old_file_into_the_new(repo, old, new):
    contents = ("".join(f"{line}\n" for line in side).encode() for side in (old, new))
    lines = compared(repo.project(), *contents, "f", "f").lines
    removed = {line.old for line in lines if line.mark == "-"}
    result = [text for n, text in enumerate(old, 1) if n not in removed]
    for line in lines:
        if line.mark == "+":
            result.insert(line.new - 1, line.text)
    assert result == new
