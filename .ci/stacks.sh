# shellcheck shell=bash
# The checks of each step's stack that docs/stacks.md describes.

# write_steps COMMAND FOLDER SCENARIO [OPTION]...: status 3 is an expectation that two minutes are too few for.
write_steps() {
  local cli=$1 folder=$2
  shift 2
  "$cli" run "$@" --until 2m --steps "$folder/steps/${1//\//-}.jsonl" >/dev/null || [ $? = 3 ]
}

# check_stacks COMMAND FOLDER FIRST COUNT FAMILY...
check_stacks() {
  local cli=$1 folder=$2 first=$3 count=$4 scenario name
  shift 4
  local seconds=$((ORACLE_START_SECONDS + ORACLE_SECONDS_PER_TAPE * count * $#))
  say "Recording into $folder. To repeat: ./dev oracle --stacks --first $first --count $count $*"
  with_time_limit "$seconds" tests/oracle/record.py "$folder/tapes" "$@" --first "$first" --count "$count"
  mkdir -p "$folder/steps" "$folder/calls"
  for scenario in lessons/*.toml; do write_steps "$cli" "$folder" "$scenario" --lesson; done
  for scenario in tests/stacks/*.toml; do
    name=$(basename "$scenario" .toml)
    write_steps "$cli" "$folder" "$scenario" --calls "$folder/calls/$name.jsonl"
    if ! grep -q hadoop_2_6 "$scenario"; then
      with_time_limit "$ORACLE_START_SECONDS" \
        tests/oracle/replay.py "$folder/calls/$name.jsonl" "$folder/tapes/scenarios/$name.jsonl"
    fi
  done
  say "==> tests/oracle/stacks.py"
  with_time_limit "$seconds" tests/oracle/stacks.py "'$cli' rm --stacks" "$folder/tapes" --unseen
  say "==> tests/oracle/callers.py"
  with_time_limit "$ORACLE_START_SECONDS" tests/oracle/callers.py "$folder"/steps/*.jsonl
}

# check_recorded_stacks COMMAND: the traces in tests/stacks/traces need no Java.
check_recorded_stacks() {
  step python3 -m unittest discover --start-directory tests/oracle --pattern 'test_*.py'
  say "==> tests/oracle/stacks.py"
  tests/oracle/stacks.py "'$1' rm --stacks" tests/stacks/traces
}
