import random

import pytest

from gitsentry.detect.rules import checksums, formats, shape

HOOKS = ("pre-commit", "pre-merge-commit", "pre-applypatch", "commit-msg", "pre-push")


@pytest.fixture
def make_token():
    rng = random.Random(7)
    return lambda rule="github-token": checksums.sign(
        rule, shape.example(formats.FORMATS[rule], rng)
    )


@pytest.fixture
def token(make_token):
    return make_token()


@pytest.fixture
def install():
    def add_hooks(sandbox):
        for name in HOOKS:
            path = sandbox / f".git/hooks/{name}"
            path.write_text(f'#!/bin/sh\nexec git-sentry git-hook {name} "$@"\n')
            path.chmod(0o755)
        return sandbox

    return add_hooks


@pytest.fixture
def hooked(repo, install):
    return install(repo)
