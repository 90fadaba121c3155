import os
import stat

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import null

from gitsentry.base.errors import SentryError
from gitsentry.sync import keystore
from gitsentry.sync.keys import Key
from gitsentry.sync.refusals import WrongKey


class Keychain(KeyringBackend):
    priority = 1

    def __init__(self):
        self.entries, self.locked = {}, False

    def get_password(self, service, name):
        if self.locked:
            raise keyring.errors.KeyringLocked
        return self.entries.get((service, name))

    def set_password(self, service, name, password):
        self.entries[service, name] = password


@pytest.fixture(autouse=True)
def key(home):
    """Here no key comes from the environment."""


@pytest.fixture
def install():
    before = keyring.get_keyring()
    yield keyring.set_keyring
    keyring.set_keyring(before)


@pytest.fixture
def keychain(install):
    install(keychain := Keychain())
    return keychain


def holders(secret, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in files if secret.encode() in path.read_bytes()]


def test_a_new_key_goes_to_the_keychain_and_nowhere_else(a, folder, keychain, home):
    started = a.join(folder)
    assert (started.new_key, started.key_place) == (True, keystore.KEYCHAIN)
    (secret,) = keychain.entries.values()
    assert Key(secret).public == started.public_key
    assert holders("AGE-SECRET-KEY", home, a.path, folder) == []
    assert a.sync().objects == 1


def test_a_locked_keychain_is_never_overwritten(a, folder, keychain):
    a.join(folder)
    before, keychain.locked = dict(keychain.entries), True
    with pytest.raises(WrongKey, match="unlocked keychain"):
        a.sync()
    assert keystore.own(a.project()).place.endswith("sync.key")
    keychain.locked = False
    assert keychain.entries == before
    assert a.sync().objects == 1


def test_a_keychain_that_forgets_is_not_relied_on(a, install):
    install(null.Keyring())
    assert keystore.own(a.project()).place.endswith("sync.key")


def test_importing_keeps_the_keys_of_other_brains(a, folder, keychain):
    a.join(folder)
    keystore.keep(a.project(), [imported := Key()])
    assert keystore.own(a.project()).key.public == imported.public
    assert a.sync().objects == 1


def test_a_second_laptop_from_the_command_line(a, b, folder, home, tmp_path):
    a.note("learned on the first")
    said = a.sentry("sync", "init", folder).stdout
    assert "Back up the key" in said
    assert "AGE-SECRET" not in said
    a.sentry("sync", "key", "export", backup := tmp_path / "key.txt")
    assert "exists" in a.sentry("sync", "key", "export", backup, code=2).stderr
    assert "inside the repository" in a.sentry("sync", "key", "export", "key.txt", code=2).stderr
    (stored,) = holders("AGE-SECRET-KEY", home, a.path, folder)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (stored, backup)} == {0o600}

    laptop = {"GITSENTRY_HOME": str(tmp_path / "laptop")}
    assert "wrong key" in b.sentry("sync", "init", folder, env=laptop, code=1).stderr
    b.sentry("sync", "key", "import", input=backup.read_text(), env=laptop)
    assert b.json("sync", "init", folder, env=laptop)["pulled"] == 1


def test_a_key_file_must_be_owner_only(a, tmp_path):
    (path := tmp_path / "key").write_text((key := Key()).secret)
    a.git("config", "sentry.sync.keyFile", path)
    os.chmod(path, 0o644)
    with pytest.raises(SentryError, match="chmod 600"):
        keystore.own(a.project())
    os.chmod(path, 0o600)
    assert keystore.own(a.project()).key.public == key.public


@pytest.mark.parametrize(
    "form", ["{}", "\ufeff{}\r\n", "# created: today\n\n  {}  \n\n", "\ufeff# key\r\n{}"]
)
@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_identity_files_as_people_save_them(form, case):
    key = Key()
    assert [k.public for k in keystore.parse(case(form.format(key.secret)), "f")] == [key.public]


def test_no_error_repeats_a_secret_key(a, folder):
    secret = Key().secret
    for done in (
        a.sentry("sync", "key", "import", secret, code=2),
        a.sentry("sync", "key", "add", secret, code=2),
        a.sentry("sync", "init", folder, env={"GITSENTRY_SYNC_KEY": secret[:-1]}, code=2),
    ):
        assert secret[20:40] not in (done.stdout + done.stderr).upper()
