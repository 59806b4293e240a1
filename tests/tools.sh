# What tests/run and tests/bench share: finding tools, and installing those that are missing.
# shellcheck shell=bash

tools=$PWD/.tools
# Each tool has a prefix of its own, since some bring a Node or a Python that must not hide the system's.
# Only those that replace an older version come first.
export PATH="$tools/nodejs/bin:$tools/nvim/bin:$PATH"
for tool in actionlint cargo-fuzz code-server ruff tree-sitter-cli; do PATH+=":$tools/$tool/bin"; done
skipped=()

has() { command -v "$1" >/dev/null; }

# from_conda PACKAGE: installs into .tools, with whichever conda client there is.
from_conda() {
  local client
  client=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  echo "Installing $1 from conda-forge"
  "$client" create --yes --quiet --prefix "$tools/${1%%[>=]*}" --override-channels --channel conda-forge "$1" && hash -r
}

# from_debian PACKAGE: needs root, or sudo without a password.
from_debian() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  has apt-get || return 1
  [ "$(id -u)" = 0 ] || as_root=(sudo -n "${as_root[@]}")
  echo "Installing $1 from Debian"
  "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -y -qq "$1" >/dev/null
}

# need PART CHECK SOURCE PACKAGE: PART is skipped unless CHECK passes, after an install if need be.
need() {
  $2 || { "$3" "$4" && $2; } || {
    skipped+=("$1 (could not install $4 ${3/_/ })")
    return 1
  }
}

has_neovim() { has nvim && nvim --clean --headless -c 'execute has("nvim-0.11") ? "quit" : "cquit"'; }
has_node() { has npm && node -e 'process.exit(parseInt(process.versions.node) >= 26 ? 0 : 1)'; }
