name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      # Ubuntu otherwise forbids the network namespace that the ROS tests need, and Chromium's sandbox.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run
  networks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: MATURIN_PEP517_ARGS="--features cnn,surf" pip install . pytest
      - run: pytest python/tests
