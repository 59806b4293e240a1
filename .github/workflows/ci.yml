name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    container:
      # tests/run installs Debian's packages. The tests kill servers, and `--init` reaps them.
      image: rust:1.100-bookworm
      options: --init
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: rustup component add clippy rustfmt
      - run: tests/run
        env:
          # The real files belong to other people, and are not in this repository.
          TACIT_CORPUS: none
