# Pushing a tag such as v0.1.0 publishes a GitHub release, with a binary and a VSIX for each platform.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # Targets are spelt as vsce spells them. Linux builds in Debian 12, whose glibc is older than the runners'.
        include:
          - { target: linux-x64, runner: ubuntu-24.04, container: "rust:1.100-bookworm", binary: tacit }
          - { target: linux-arm64, runner: ubuntu-24.04-arm, container: "rust:1.100-bookworm", binary: tacit }
          - { target: darwin-x64, runner: macos-15-intel, binary: tacit }
          - { target: darwin-arm64, runner: macos-15, binary: tacit }
          - { target: win32-x64, runner: windows-2025, binary: tacit.exe }
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    permissions:
      contents: read
    env:
      TARGET: ${{ matrix.target }}
      BINARY: ${{ matrix.binary }}
      RUSTUP_TOOLCHAIN: "1.100"
      # So that Windows users need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - name: Keep line endings, since the binary embeds text files
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo build --locked --release --package tacit
      - name: Compare the versions with the tag
        run: |
          test "$("target/release/$BINARY" --version)" = "tacit ${GITHUB_REF_NAME#v}"
          test "$(node --print 'require("./editors/vscode/package.json").version')" = "${GITHUB_REF_NAME#v}"
      - name: Check the examples
        run: |
          "target/release/$BINARY" check docs/examples | tee findings.txt
          grep --quiet 'warning\[implied-scenario\]' findings.txt
      - run: npm ci
      - name: Package
        run: |
          name=tacit-${GITHUB_REF_NAME#v}-$TARGET
          mkdir assets "$name"
          npm run package --workspace editors/vscode -- --target "$TARGET"
          mv editors/vscode/tacit.vsix "assets/$name.vsix"
          cp "target/release/$BINARY" LICENSE-APACHE LICENSE-MIT "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "assets/$name.zip" "$name"
          else
            tar -czf "assets/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: assets
          if-no-files-found: error

  # The one job that may write runs none of the project's code, nor its dependencies'.
  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum tacit-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes tacit-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
