name: tests
on: [push, pull_request]
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0  # some tests mount
      - run: .ci/run

  windows:
    runs-on: windows-latest
    timeout-minutes: 45
    env:
      PLAYGLASS_TESTS_MAY_USE_DESKTOP: "1"
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python run.py test -m "not wine and not cluster"
