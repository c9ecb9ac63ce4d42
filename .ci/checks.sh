# shellcheck shell=bash
# `./dev test` and `./dev fmt`.

WEB_SOURCES=('{www,tests/browser,tests/sites,.ci/lint}/**/*.{js,mjs,ts,css}' '!**/node_modules/**' '!www/yarn-playground-types.d.ts')

step() {
  say "==> $*"
  "$@"
}

need_linters() {
  need_rust
  need_python_packages linters .ci/lint/requirements.txt
  need_node_packages .ci/lint
  PATH=$PWD/.ci/lint/node_modules/.bin:$PATH
  export RUFF_NO_CACHE=true
}

format_sources() {
  need_linters
  step cargo fmt
  step ruff check --config .ci/lint/ruff.toml --quiet --select I --fix tests
  step ruff format --config .ci/lint/ruff.toml tests
  step prettier --config .ci/lint/prettier.json --log-level warn --write "${WEB_SOURCES[@]}"
}

test_lint() {
  need_linters
  step cargo fmt --check
  step shellcheck --external-sources --check-sourced dev .ci/run fuzz/run tests/oracle/oracle
  step ruff format --config .ci/lint/ruff.toml --check tests
  step ruff check --config .ci/lint/ruff.toml tests
  step mypy --strict --python-version 3.10 --cache-dir "$TARGET/mypy" tests/oracle tests/bench
  step prettier --config .ci/lint/prettier.json --check "${WEB_SOURCES[@]}"
  step eslint --config .ci/lint/eslint.config.mjs --max-warnings 0 www tests/browser tests/sites
  step tsc --project .ci/lint
  step cargo clippy --locked --all-targets -- -D warnings
  step cargo clippy --locked --target "$WASM_TARGET" --features page -- -D warnings
}

# Whether the site and the command have been built, or are being built, by an earlier part of this run.
IS_BUILT=false

build_command() {
  if ! $IS_BUILT; then step cargo build --locked; fi
}

test_rust() {
  need_rust
  step cargo test --locked "$@"
}

# check_tapes COMMAND TAPE...: the schedulers take shortcuts while nobody watches, so each tape is replayed both ways.
check_tapes() {
  local cli=$1 way
  shift
  for way in --events --unwatched; do
    say "==> tests/oracle/check.py $way"
    tests/oracle/check.py "$way" "'$cli' rm" "$@"
  done
}

test_tapes() {
  local tapes=() tape
  for tape in tests/tapes/*/*.jsonl.xz; do
    if [[ $tape == *"${1:-}"* ]]; then tapes+=("$tape"); fi
  done
  [ ${#tapes[@]} -gt 0 ] || fail "no tape's path contains '${1:-}'."
  need_rust
  need_python
  build_command
  check_tapes "$TARGET/debug/yarn-playground" "${tapes[@]}"
  if [ $# = 0 ]; then check_recorded_stacks "$TARGET/debug/yarn-playground"; fi
  if [ $# = 0 ]; then check_recorded_words "$TARGET/debug/yarn-playground"; fi
}

# find_test_files FOLDER FILTER: leaves their paths in TEST_FILES.
find_test_files() {
  local file
  TEST_FILES=()
  for file in "$1"/*.test.mjs; do
    if [[ -f $file && ${file##*/} == *"$2"* ]]; then TEST_FILES+=("$file"); fi
  done
  [ ${#TEST_FILES[@]} -gt 0 ] || fail "no file matches $1/*$2*.test.mjs."
}

test_browser() {
  find_test_files tests/browser "${1:-}"
  if ! $IS_BUILT; then run_trunk build; fi
  need_browser
  # Tests compare the page with the native command.
  build_command
  YARN_PLAYGROUND=$(cd "$TARGET/debug" && pwd)/yarn-playground
  pack
  export YARN_PLAYGROUND YARN_PLAYGROUND_TARBALL=$TARBALL
  step with_time_limit 900 node --test --test-concurrency=2 --test-reporter=spec "${TEST_FILES[@]}"
}

test_sites() {
  find_test_files tests/sites "${1:-}"
  run_trunk build
  need_browser
  need_node_packages tests/sites
  need_python_packages sites tests/sites/requirements.txt
  if [[ ${TEST_FILES[*]} == *firefox* ]]; then need_firefox; fi
  step with_time_limit 900 node --test --test-concurrency=1 --test-reporter=spec "${TEST_FILES[@]}"
}

# Most of the site's build uses one core, so the other parts run beside it.
test_all() {
  local part log=$TARGET/site-build.log
  need_rust
  mkdir -p "$TARGET"
  say "Building the site in the background; see $log"
  with_time_limit 1100 run_trunk build >"$log" 2>&1 &
  SITE_BUILD=$!
  trap 'pkill -TERM -P "$SITE_BUILD" 2>/dev/null || true' EXIT
  # `cargo test` builds the command for its own tests.
  IS_BUILT=true
  for part in lint rust tapes; do "test_$part"; done
  wait "$SITE_BUILD" || fail "the site did not build: $(tail -n 40 "$log")"
  trap - EXIT
  test_browser
}

run_tests() {
  local part=${1:-all}
  [ $# = 0 ] || shift
  case $part in
    all) test_all ;;
    lint | rust | tapes | browser | sites) "test_$part" "$@" ;;
    *) fail "no test part '$part'; the parts are lint, rust, tapes, browser and sites." ;;
  esac
  say "Passed."
}
