name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: . scripts/lib/need.sh && need fish
      - run: scripts/test.sh

  live:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # The client runs in a network namespace, which Ubuntu denies to ordinary users by default.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test.sh --live
