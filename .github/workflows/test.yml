name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, macos-15-intel, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install from wheels alone, as a user does
        run: "python -m pip install --only-binary :all: -e . hypothesis pytest pytest-timeout pytest-xdist"
      - name: Test
        shell: bash
        # Without CI, a test whose program is missing is skipped.
        run: env -u CI python -m pytest -q -n auto tests/platforms
      - name: Test save points, the guard, secrets and the resident
        if: runner.os != 'Windows'
        run: env -u CI python -m pytest -q -n auto tests/guard tests/resident tests/savepoints tests/secrets
