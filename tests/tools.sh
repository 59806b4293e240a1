# What tests/run and tests/bench share: finding tools, and installing those that are missing.
# shellcheck shell=bash

tools=$PWD/.tools
# code-server needs an older Node than Tacit does, so it has a prefix of its own, which comes last.
export PATH="$tools/shared/bin:$PATH:$tools/code-server/bin"
skipped=()

has() { command -v "$1" >/dev/null; }

# from_conda PACKAGE: installs into .tools, with whichever conda client there is.
from_conda() {
  local client verb=create prefix=$tools/shared
  [ "$1" != code-server ] || prefix=$tools/code-server
  client=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  [ -d "$prefix/conda-meta" ] && verb=install
  echo "Installing $1 from conda-forge"
  "$client" "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$1" && hash -r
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
