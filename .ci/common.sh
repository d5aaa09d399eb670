# shellcheck shell=bash
# Shared by the CI scripts, which source it from the root of the repository.

# Downloads and tools that are worth keeping between runs.
export CI_CACHE=${CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/waymark-ci}
mkdir -p "$CI_CACHE"

# step NAME COMMAND...
step() {
  local name=$1 started=$SECONDS
  shift
  echo "==> $name"
  "$@"
  echo "==> $name passed in $((SECONDS - started)) s"
}

as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)

install_packages() {
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# need PROGRAM:PACKAGE... installs the Debian packages of those programs that are missing.
need() {
  local pair missing=()
  for pair in "$@"; do
    command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  [ ${#missing[@]} = 0 ] || install_packages "${missing[@]}"
}

# Puts npm and Node 20 or later on PATH. Debian 12 has only Node 18, so npm then fetches a newer one.
need_node() {
  need node:nodejs npm:npm
  [ "$(node -p 'parseInt(process.versions.node)')" -lt 20 ] || return 0
  npm install --silent --prefix "$CI_CACHE/node" node@24.21.0
  PATH=$CI_CACHE/node/node_modules/.bin:$PATH
}

# python_tools NAME REQUIREMENT... puts a virtual environment with those packages first on PATH.
python_tools() {
  local environment=$CI_CACHE/python-$1
  shift
  # Debian's Python comes without the part that puts pip into an environment.
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
  "$environment/bin/pip" --version >/dev/null 2>&1 || python3 -m venv --clear "$environment"
  "$environment/bin/pip" install --quiet "$@"
  PATH=$environment/bin:$PATH
}

# from_conda_forge NAME PACKAGE=VERSION... puts prebuilt packages on PATH, or fails if there is no micromamba.
from_conda_forge() {
  local prefix=$CI_CACHE/conda-$1
  shift
  if [ "$(cat "$prefix/installed" 2>/dev/null)" != "$*" ]; then
    command -v micromamba >/dev/null || return 1
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" || return 1
    echo "$*" >"$prefix/installed"
  fi
  PATH=$prefix/bin:$PATH
}

# Puts cargo-about, which gathers the licences for a package, on PATH.
need_cargo_about() {
  PATH=$PATH:$CI_CACHE/cargo-about/bin
  command -v cargo-about >/dev/null ||
    cargo install --locked --features cli --root "$CI_CACHE/cargo-about" cargo-about@0.9.3
}

# e2e [CARGO_FLAG...] -- [--TEST_FLAG...] NAME... runs the end-to-end tests whose names have one of the
# NAMEs in them. Cargo passes when a name matches no test, and this fails.
e2e() {
  local cargo_test=(cargo test --locked --test e2e) flags=() names=() word listed
  while [ "$1" != -- ]; do
    cargo_test+=("$1")
    shift
  done
  shift
  for word in "$@"; do
    if [[ $word == --* ]]; then flags+=("$word"); else names+=("$word"); fi
  done
  listed=$("${cargo_test[@]}" -- --list "${flags[@]}" "${names[@]}")
  for word in "${names[@]}"; do
    if [[ $listed != *"$word"* ]]; then
      echo "no end-to-end test has \"$word\" in its name" >&2
      return 1
    fi
  done
  "${cargo_test[@]}" -- "${flags[@]}" "${names[@]}"
}
