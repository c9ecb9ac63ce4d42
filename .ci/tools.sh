# shellcheck shell=bash
# Each need_* function makes one tool usable: the machine's own if it works, else a copy in .tools/.
# Sourced by ./dev from the project's root.

TOOLS=$PWD/.tools
WASM_TARGET=wasm32-unknown-unknown
CONDA_RUST_VERSION=1.96.0
TRUNK_VERSION=0.21.14
OLDEST_BINARYEN=121
MDBOOK_VERSION=0.5.2

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "dev: $*"
  exit 1
}

have() { command -v "$1" >/dev/null; }

# with_time_limit SECONDS COMMAND...: macOS has no `timeout`.
with_time_limit() (
  seconds=$1
  shift
  set -m # A process group each, so that their children end with them.
  "$@" </dev/null &
  job=$!
  (sleep "$seconds" && say "dev: stopped after $seconds s: $*" && kill -- "-$job") &
  watchdog=$!
  set +m
  trap 'kill -- "-$job" "-$watchdog" 2>/dev/null || true' EXIT
  trap 'exit 130' INT TERM
  wait "$job"
)

# use_tools FOLDER CHECK: puts .tools/FOLDER/bin on PATH if that makes CHECK pass.
use_tools() {
  local previous_path=$PATH
  [ -d "$TOOLS/$1/bin" ] || return 1
  PATH=$TOOLS/$1/bin:$PATH
  "$2" && return
  PATH=$previous_path
  return 1
}

# from_conda FOLDER CHECK PACKAGE...
from_conda() {
  local folder=$1 check=$2
  shift 2
  have micromamba || return 1
  say "Fetching $* from conda-forge into .tools/$folder"
  rm -rf "${TOOLS:?}/$folder"
  with_time_limit 600 micromamba create --quiet --yes --prefix "$TOOLS/$folder" \
    --override-channels --channel conda-forge "$@" >&2 && use_tools "$folder" "$check"
}

# from_crates FOLDER CHECK CRATE [OPTION...]
from_crates() {
  local folder=$1 check=$2
  shift 2
  say "Building $1 into .tools/$folder; this takes a few minutes, once"
  local install=(cargo install --quiet --force --debug --root "$TOOLS/$folder" "$@")
  # A registry mirror may lack the exact versions that the crate locks.
  { "${install[@]}" --locked 2>/dev/null || "${install[@]}"; } && use_tools "$folder" "$check"
}

rust_works() {
  local oldest_minor
  oldest_minor=$(sed -n 's/^rust-version = "1\.\([0-9]*\).*/\1/p' Cargo.toml)
  {
    [ "$(rustc --version | cut -d. -f2)" -ge "$oldest_minor" ] &&
      [ -d "$(rustc --print target-libdir --target "$WASM_TARGET")" ] &&
      cargo clippy --version && cargo fmt --version
  } >/dev/null 2>&1
}

rust_from_rustup() {
  have rustup || return 1
  say "Asking rustup for $WASM_TARGET, clippy and rustfmt"
  # Without a network rustup hangs rather than fails.
  with_time_limit 30 rustup target add "$WASM_TARGET" &&
    with_time_limit 30 rustup component add clippy rustfmt && rust_works
}

need_rust() {
  rust_works || use_tools rust rust_works || rust_from_rustup ||
    from_conda rust rust_works "rust=$CONDA_RUST_VERSION" "rust-std-$WASM_TARGET=$CONDA_RUST_VERSION" ||
    fail "could not get Rust (Cargo.toml's rust-version or later) with $WASM_TARGET, clippy and rustfmt." \
      "Install rustup, then: rustup update && rustup target add $WASM_TARGET && rustup component add clippy rustfmt"
}

trunk_works() { trunk --version 2>/dev/null | grep -Eq '^trunk 0\.(21\.[1-9][0-9]|2[2-9])'; }

need_trunk() {
  trunk_works || use_tools trunk trunk_works || from_conda trunk trunk_works "trunk=$TRUNK_VERSION" ||
    from_crates trunk trunk_works trunk --version "$TRUNK_VERSION" ||
    fail "could not get Trunk. Install it with: cargo install --locked trunk --version $TRUNK_VERSION"
}

locked_wasm_bindgen() { sed -n '/^name = "wasm-bindgen"$/{n;s/^version = "\(.*\)"$/\1/p;}' Cargo.lock; }

wasm_bindgen_works() { [ "$(wasm-bindgen --version 2>/dev/null | cut -d' ' -f2)" = "$(locked_wasm_bindgen)" ]; }

need_wasm_bindgen() {
  local version
  version=$(locked_wasm_bindgen)
  wasm_bindgen_works || use_tools wasm-bindgen wasm_bindgen_works ||
    from_crates wasm-bindgen wasm_bindgen_works wasm-bindgen-cli --version "$version" --bin wasm-bindgen ||
    fail "could not get wasm-bindgen $version. Install it with: cargo install wasm-bindgen-cli --version $version"
}

binaryen_works() { [ "$(wasm-opt --version 2>/dev/null | cut -d' ' -f3)" -ge "$OLDEST_BINARYEN" ] 2>/dev/null; }

# Optional, so it returns a status where the others exit.
find_binaryen() {
  binaryen_works || use_tools binaryen binaryen_works || from_conda binaryen binaryen_works "binaryen=$OLDEST_BINARYEN"
}

mdbook_works() { mdbook --version 2>/dev/null | grep -Eq '^mdbook v0\.[5-9]'; }

# Returns a status, and never spends minutes on a build.
find_mdbook() {
  mdbook_works || use_tools mdbook mdbook_works || from_conda mdbook mdbook_works "mdbook=$MDBOOK_VERSION"
}

need_mdbook() {
  find_mdbook || from_crates mdbook mdbook_works mdbook --version "$MDBOOK_VERSION" ||
    fail "could not get mdBook. Install it with: cargo install --locked mdbook --version $MDBOOK_VERSION"
}

node_works() {
  have npm && node -e 'const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit(major > 20 || (major === 20 && minor >= 19) ? 0 : 1)' 2>/dev/null
}

need_node() {
  node_works || use_tools node node_works || from_conda node node_works nodejs=22 ||
    fail "could not get Node.js 20.19 or later with npm. Install it with your package manager (brew install node)."
}

# need_node_packages FOLDER
need_node_packages() {
  need_node
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed-lock.json" && return
  say "Installing the npm packages of $1"
  (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2) ||
    fail "could not install the npm packages of $1; npm's message is above."
  cp "$1/package-lock.json" "$1/node_modules/.installed-lock.json"
}

python_works() { python3 -c 'import lzma, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; }

need_python() {
  python_works || use_tools python python_works || from_conda python python_works python=3.12 ||
    fail "could not get Python 3.10 or later. Install it with your package manager (brew install python)."
}

# need_python_packages FOLDER REQUIREMENTS
need_python_packages() {
  local venv=$TOOLS/$1 requirements=$2
  need_python
  if ! cmp -s "$requirements" "$venv/requirements.txt"; then
    say "Installing $requirements into .tools/$1"
    python3 -m venv --clear "$venv" || fail "Python has no venv module. On Debian: apt install python3-venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements" ||
      fail "could not install $requirements; pip's message is above."
    cp "$requirements" "$venv/requirements.txt"
  fi
  PATH=$venv/bin:$PATH
}

# use_browser VARIABLE NAME_OR_PATH...: exports the first that runs as VARIABLE.
use_browser() {
  local variable=$1 candidate
  shift
  for candidate; do
    if have "$candidate" && with_time_limit 30 "$candidate" --version >/dev/null 2>&1; then
      export "$variable=$(command -v "$candidate")"
      return
    fi
  done
  return 1
}

installed_chromium() {
  use_browser CHROMIUM chromium chromium-browser google-chrome google-chrome-stable chrome \
    {,"$HOME"}/Applications/{"Chromium.app/Contents/MacOS/Chromium","Google Chrome.app/Contents/MacOS/Google Chrome"} \
    "$(cd tests/browser && node -p 'require("playwright-core").chromium.executablePath()')"
}

# browser_from_apt CHECK PACKAGE
browser_from_apt() {
  [ "$(id -u)" = 0 ] && have apt-get || return 1
  say "Installing $2 with apt"
  with_time_limit 120 apt-get -qq update &&
    with_time_limit 600 env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
      "$2" fonts-liberation >/dev/null && "$1"
}

chromium_from_playwright() {
  say "Fetching Playwright's Chromium into .tools/browsers"
  with_time_limit 300 tests/browser/node_modules/.bin/playwright-core install --no-shell chromium && installed_chromium
}

need_browser() {
  need_node_packages tests/browser
  export PLAYWRIGHT_BROWSERS_PATH=$TOOLS/browsers
  if [ -n "${CHROMIUM:-}" ]; then
    use_browser CHROMIUM "$CHROMIUM" || fail "CHROMIUM is set to $CHROMIUM, which does not run."
  else
    installed_chromium || browser_from_apt installed_chromium chromium || chromium_from_playwright ||
      fail "could not get a browser. Install Chromium or Chrome, or set CHROMIUM to its executable."
  fi
}

installed_firefox() {
  use_browser FIREFOX firefox firefox-esr {,"$HOME"}/Applications/Firefox.app/Contents/MacOS/firefox
}

need_firefox() {
  if [ -n "${FIREFOX:-}" ]; then
    use_browser FIREFOX "$FIREFOX" || fail "FIREFOX is set to $FIREFOX, which does not run."
  else
    installed_firefox || browser_from_apt installed_firefox firefox-esr ||
      fail "could not get Firefox. Install it, or set FIREFOX to its executable."
  fi
}

need_java() {
  if ! { have mvn && javac -version; } >/dev/null 2>&1; then
    fail "the oracle needs JDK 17 or later and Maven (apt install default-jdk maven, or brew install maven)."
  fi
}
