- id: gitsentry
  name: gitsentry (secrets)
  description: Block a commit that adds a secret. With nothing staged, scan the files whole.
  entry: git-sentry scan --pre-commit --
  language: python
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: gitsentry-checkpoint
  name: gitsentry (save point)
  description: Take a save point before each commit. Unstaged edits, which pre-commit sets aside, are not in it.
  entry: git-sentry checkpoint
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
