# shellcheck shell=bash
# `./dev bench`: our speed and Hadoop's, measured in one run.

# Hadoop makes three passes over each load, after a download on its first run.
BENCH_SECONDS=1800

measure_page() {
  run_trunk build
  need_browser
  step cargo build --locked --release
  YARN_PLAYGROUND=$TARGET/release/yarn-playground with_time_limit 600 node tests/browser/bench.mjs
}

measure_speed() {
  if [ "$*" = page ]; then
    measure_page
    return
  fi
  [ $# = 0 ] || [ "$*" = growth ] || fail "bench takes no argument but 'page' or 'growth'; see ./dev help"
  [ $# = 1 ] || need_java
  need_python
  need_rust
  step cargo build --locked --release
  with_time_limit "$BENCH_SECONDS" tests/bench/growth.py "$TARGET/release/yarn-playground"
  [ $# = 1 ] || with_time_limit "$BENCH_SECONDS" tests/bench/bench.py "$TARGET/release/yarn-playground"
}
