# shellcheck shell=bash
# The checks of each step's stack that docs/stacks.md describes.

# write_steps COMMAND FOLDER SCENARIO [OPTION]. Status 3 is an expectation that two minutes are too few for.
write_steps() {
  local cli=$1 folder=$2
  shift 2
  "$cli" run "$@" --until 2m --steps "$folder/steps/${1//\//-}.jsonl" >/dev/null || [ $? = 3 ]
}

# check_stacks COMMAND FOLDER FIRST COUNT FAMILY...
check_stacks() {
  local cli=$1 folder=$2 first=$3 count=$4 scenario
  shift 4
  local seconds=$((ORACLE_START_SECONDS + ORACLE_SECONDS_PER_TAPE * count * $#))
  say "Recording into $folder. To repeat: ./dev oracle --stacks --first $first --count $count $*"
  with_time_limit "$seconds" tests/oracle/record.py "$folder/tapes" "$@" --first "$first" --count "$count"
  say "==> tests/oracle/stacks.py"
  with_time_limit "$seconds" tests/oracle/stacks.py "'$cli' rm --stacks" "$folder/tapes" --unseen
  mkdir -p "$folder/steps"
  for scenario in lessons/*.toml; do write_steps "$cli" "$folder" "$scenario" --lesson; done
  for scenario in tests/stacks/*.toml; do write_steps "$cli" "$folder" "$scenario"; done
  say "==> tests/oracle/callers.py"
  with_time_limit "$ORACLE_START_SECONDS" tests/oracle/callers.py "$folder"/steps/*.jsonl
}

# check_recorded_stacks COMMAND: the traces in tests/stacks need no Java.
check_recorded_stacks() {
  step python3 -m unittest discover --start-directory tests/oracle --pattern 'test_*.py'
  say "==> tests/oracle/stacks.py"
  tests/oracle/stacks.py "'$1' rm --stacks" tests/stacks
}
