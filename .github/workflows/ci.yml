name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      # Debian 12 packages flang 22 and GCC 12, which the tests need.
      image: rust:1.100-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - run: .ci/run
        env:
          ACCSIM_EXTENDED_TESTS: 1
      - run: scripts/check-install
