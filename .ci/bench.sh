# shellcheck shell=bash
# `./dev bench`: our speed and Hadoop's, measured in one run.

# Hadoop makes three passes over each load, after a download on its first run.
BENCH_SECONDS=1800
# What `bench day` compares with: a commit that sent every heartbeat while any node was busy.
DAY_BASELINE=244cdbb

measure_page() {
  run_trunk build
  need_browser
  step cargo build --locked --release
  YARN_PLAYGROUND=$TARGET/release/yarn-playground with_time_limit 600 node tests/browser/bench.mjs
}

measure_day() {
  local baseline=$TARGET/baseline-$DAY_BASELINE
  need_python
  need_rust
  git cat-file -e "$DAY_BASELINE" 2>/dev/null ||
    fail "bench day needs commit $DAY_BASELINE. In a shallow clone: git fetch --unshallow"
  mkdir -p "$baseline"
  git archive "$DAY_BASELINE" | tar -x -C "$baseline"
  step cargo build --locked --release --manifest-path "$baseline/Cargo.toml" --target-dir "$baseline/target"
  step cargo build --locked --release
  # The earlier commit builds its site with its own script, and with the tools that are here.
  mkdir -p .tools
  ln -sfn "$PWD/.tools" "$baseline/.tools"
  [ -f "$baseline/dist/index.html" ] || (cd "$baseline" && step env -u CARGO_TARGET_DIR ./dev build)
  run_trunk build
  need_browser
  with_time_limit "$BENCH_SECONDS" node tests/browser/bench-day.mjs "$baseline/dist"
  with_time_limit "$BENCH_SECONDS" python3 -B tests/bench/day.py \
    "$TARGET/release/yarn-playground" "$baseline/target/release/yarn-playground"
}

measure_speed() {
  if [ "$*" = page ] || [ "$*" = day ]; then
    "measure_$1"
    return
  fi
  [ $# = 0 ] || [ "$*" = growth ] || fail "bench takes no argument but 'day', 'growth' or 'page'; see ./dev help"
  [ $# = 1 ] || need_java
  need_python
  need_rust
  step cargo build --locked --release
  with_time_limit "$BENCH_SECONDS" tests/bench/growth.py "$TARGET/release/yarn-playground"
  [ $# = 1 ] || with_time_limit "$BENCH_SECONDS" tests/bench/bench.py "$TARGET/release/yarn-playground"
}
