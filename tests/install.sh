# The install suite of tests/run: each way to install that docs/install.md gives, from a clone.
# shellcheck shell=bash disable=SC2154 # tests/run sets `root` and `build`.

# Commits the files as they are now, so the tree need be neither clean nor a repository.
make_clone() (
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
  git init --quiet --initial-branch main "$origin" && cd "$origin" &&
    git --work-tree "$root" add --all &&
    git -c user.name=tests -c user.email= commit --quiet --message "The working tree" &&
    git clone --quiet "$origin" "$clone"
)

# Reuses the dependencies that the tests built, and compiles only Tacit's crates, unoptimised.
cargo_install_quickly() {
  local crate profile=$outside/profile.toml
  # Settings unlike the dev profile's also keep these artifacts from replacing those of the tests.
  for crate in $(cargo tree --locked --workspace --depth 0 --prefix none --manifest-path "$clone/Cargo.toml" | cut -d ' ' -f 1); do
    echo "profile.dev.package.$crate = { opt-level = 0, debug = false, incremental = false, codegen-units = 16 }"
  done >"$profile"
  # With `--examples`, dependencies get the features that the tests give them. Otherwise dozens are built again.
  cargo install "$@" --debug --bins --examples --target-dir "$build" --config "$profile"
}

cargo_install() (
  cd "$outside" || exit
  # Cargo would keep a copy of the repository from every run.
  trap 'rm -rf "${CARGO_HOME:-$HOME/.cargo}"/git/{db,checkouts}/"${origin##*/}"-*' EXIT
  set -- --locked --git "file://$origin" tacit --root "$outside"
  if [ "${RELEASE:-}" = 1 ]; then cargo install "$@"; else cargo_install_quickly "$@"; fi
)

installed_binary_checks() (
  cd "$outside/examples" && "$outside/bin/tacit" check >"$outside/findings" &&
    tail -n 1 "$outside/findings" && grep --fixed-strings "warning[implied-scenario]" "$outside/findings"
)

# Sets Neovim up with the manual's own lines, and expects it to find the server $2 when PATH is $1.
neovim_from_clone() (
  home=$(mktemp -d "$outside/neovim-XXXXXX") && mkdir -p "$home/.config/nvim" && cd "$outside/examples" || exit
  sed -n "/^\`\`\`lua/,/^\`\`\`/ { /^\`\`\`/d; s|/path/to/tacit|$clone|; p; }" "$clone/docs/editors.md" >"$home/.config/nvim/init.lua"
  env -i HOME="$home" PATH="$1" SERVER="$2" "$(command -v nvim)" -n --headless -c "luafile $root/tests/editors/installed.lua"
)

neovim_finds_each_server() {
  local built=$clone/target/release/tacit
  mkdir -p "${built%/*}" && cp "$outside/bin/tacit" "$built" &&
    neovim_from_clone "$outside/bin" "$outside/bin/tacit" &&
    neovim_from_clone "$outside/nothing" "$built"
}

vsix_from_clone() {
  ln -s "$root/node_modules" "$clone/node_modules" &&
    (cd "$clone" && npm run package --workspace editors/vscode -- "$outside/bin/tacit") &&
    mv "$clone/editors/vscode/tacit.vsix" "$outside" &&
    VSIX=$outside/tacit.vsix node --test --test-reporter=spec tests/editors/installed.test.js
}

suite_install() {
  local outside origin clone
  need "install tests" "has git" from_debian git || return
  outside=$(mktemp -d -t tacit-install-XXXXXX) || exit 2
  origin=$outside/${outside##*/} clone=$outside/clone
  cp -R docs/examples "$outside/examples"
  if step "clone" make_clone && step "cargo install" cargo_install; then
    step "installed binary" installed_binary_checks
    need_neovim "Neovim from a clone" && step "Neovim from a clone" neovim_finds_each_server
    need_workbench "VSIX from a clone" && step "VSIX from a clone" vsix_from_clone
  fi
  rm -rf "$outside"
}
