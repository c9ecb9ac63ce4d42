# shellcheck shell=bash
# `./dev bench`: our speed and Hadoop's, measured in one run.

# Hadoop makes three passes over each load, after a download on its first run.
BENCH_SECONDS=1800

measure_speed() {
  [ $# = 0 ] || fail "bench takes no arguments; see ./dev help"
  need_java
  need_python
  need_rust
  step cargo build --locked --release
  with_time_limit "$BENCH_SECONDS" tests/bench/bench.py "$TARGET/release/yarn-playground"
}
