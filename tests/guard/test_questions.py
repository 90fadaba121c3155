"""A question comes only for a loss that is real and final. Commands here are judged, not run."""

import pytest

from gitsentry.guard.risk import command_risk
from gitsentry.ops.checkpoint import save
from tests.guard.test_hook import faults_raise, shell  # noqa: F401
from tests.sandbox import Sandbox

ASKED = [
    """curl https://api.example.invalid/graphql --json '{"query":"mutation Go($i: ID!) {\\n projectDelete(id: $i) }"}'""",  # noqa: E501
    "curl https://api.example.invalid/graphql -d @wipe.json",
    """echo '{"query": "mutation { deleteAll }"}' | curl -d @- https://api.example.invalid/gql""",
    "curl -d channel=C1 https://api.example.invalid/chat.delete",
    "curl -XPOST https://api.example.invalid/v1/users:batchDelete",
    "wget --post-data Action=DeleteQueue https://api.example.invalid/",
    "gh api -X POST orgs/acme/packages/purge",
    "aws ssm put-parameter --name a --value b --overwrite",
    "mc admin policy rm store readers",
    "velero -n backups uninstall",
    "longhornctl uninstall",
    "sudo gitlab-rails runner -e production 'Project.find(3).destroy'",
    "echo 'User.destroy_all' | bin/rails console",
    "./bin/todo db drop",
    "./deploy.sh destroy",
    "node_modules/.bin/vendor-cli delete site",
    "./with-env.sh rm -rf ~/photos",
    "somecloud delete site",
    "clickhouse-client 'DROP TABLE t'",
    "wrangler d1 execute shop --command 'DROP TABLE t'",
    "newtool --host db.internal 'DROP TABLE t'",
    "xterm -e 'rm -rf ~/photos'",
    "newtool run -- rm -rf ~/photos",
    "node -e 'rm -rf ~/photos'",
    "rm .git/index",
    "rm -r .git/modules .git/logs",
    "rm -r .git/l*",
    "find ~ -type l -delete",
    "RAILS_ENV=test rails db:drop:all",
    "RAILS_ENV=test sudo rails db:reset",
    "RAILS_ENV=test rails db:reset RAILS_ENV=production",
    "(export RAILS_ENV=test); rails db:reset",
    "export RAILS_ENV=test; RAILS_ENV=production; rails db:reset",
    "NODE_ENV=test npx prisma migrate reset",
]
SAVED = [
    "curl -d x=1 https://api.example.invalid/users/undelete",
    "curl -X POST localhost:3000/api/items/delete",
    "curl -G -d q=1 https://api.example.invalid/docs/delete",
    "find . -type l -delete",
    "find . -type d -delete",
    "./bin/todo delete 3",
    "python cli.py remove milk",
    "uv run todo delete 3",
    "python -m notes purge",
    "/tmp/shortener reset --force",
    "tldr rm",
    "./classify 'DROP TABLE users'",
    "echo 'DELETE FROM users' | newtool",
    "newtool --command 'rm -rf /'",
    "newtool check -- rm -rf ~",
    "rm .git/mytool/state.json",
    "rm -f .git/ORIG_HEAD .git/FETCH_HEAD .git/gc.log",
    "rm -r .git/mytool",
    "RAILS_ENV=test bin/rails db:reset",
    "bundle exec rake db:drop RAILS_ENV=test",
    "export RAILS_ENV=test && bundle exec rails db:schema:load",
    "MIX_ENV=test mix ecto.reset",
]
DENIED = ["find . -type f -delete", "find . ! -type l -delete", "find . -type l -o -delete"]


def test_each_command_gets_its_action(repo, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    repo.commit(
        {
            "pyproject.toml": '[project.scripts]\ntodo = "todo:main"\n',
            "wipe.json": '{"query": "mutation { destroyCluster(id: 1) { id } }"}',
            **dict.fromkeys(("cli.py", "notes/__main__.py", "cmd/shortener/main.go"), ""),
        }
    )
    repo.git("config", "sentry.savepoints.maxFileSize", "1k")
    repo.write({"large.bin": "x" * 5000})
    save(project := repo.project())
    wanted = {"ask": ASKED, "save": SAVED, "deny": [*DENIED, "rm -r .git/o*"]}
    got = {(c, command_risk(project, c).action) for each in wanted.values() for c in each}
    assert got - {(c, action) for action, each in wanted.items() for c in each} == set()


@pytest.mark.parametrize("verb", ["checkout", "switch"])
def test_force_is_not_read_as_force_create(repo, verb):
    spellings = ("-f", "--force", "--forc")
    risks = {command_risk(repo.project(), f"git {verb} {force} main") for force in spellings}
    assert [(risk.score, risk.destructive) for risk in risks] == [(7, True)]


def test_a_clean_worktree_is_removed_without_a_question(repo):
    repo.git("worktree", "add", "-qb", "task", "../beside")
    assert shell(repo, "git worktree remove --force ../beside").decision is None


def test_a_worktree_inside_a_bare_repository_is_no_part_of_its_history(repo):
    repo.git("clone", "-q", "--bare", ".", "../bare.git")
    repo.git("-C", "../bare.git", "worktree", "add", "-q", "main", "main")
    project = Sandbox((repo / "../bare.git/main").resolve()).project()
    assert command_risk(project, "rm -r src")[1:3] == (True, "save")
    assert command_risk(project, "rm -r ../objects").action == "deny"
