# shellcheck shell=bash
# The checks of Hadoop's log, exceptions and diagnostics that docs/hadoop-log.md describes.

# check_words COMMAND FOLDER: replays every example, incident and scenario of tests/words on Hadoop.
check_words() {
  local cli=$1 folder=$2 scenario name
  mkdir -p "$folder/runs"
  for scenario in {examples,incidents,tests/words}/*.toml; do
    name=$folder/runs/$(basename "$scenario" .toml)
    # Status 3 is an expectation that ten minutes are too few for.
    "$cli" run "$scenario" --until 10m --calls "$name.jsonl" --hadoop-log "$name.log" >/dev/null 2>&1 || [ $? = 3 ]
  done
  say "Replaying the runs through Hadoop, into $folder/words"
  with_time_limit "$ORACLE_START_SECONDS" tests/oracle/replay.py --words "$folder/runs" "$folder/words"
  step tests/oracle/check_words.py "'$cli' rm" "$folder/words" --logs "$folder/runs"
}

# check_recorded_words COMMAND: needs no Java.
check_recorded_words() {
  step tests/oracle/check_words.py "'$1' rm" tests/words
  step tests/oracle/spoil_words.py "'$1' rm" tests/words/capacity.jsonl.xz
}
