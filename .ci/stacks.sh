# shellcheck shell=bash
# The checks of each step's stack that docs/stacks.md describes.

# check_stacks COMMAND FOLDER FIRST COUNT FAMILY...
check_stacks() {
  local cli=$1 folder=$2 first=$3 count=$4 scenario mode
  shift 4
  local seconds=$((ORACLE_START_SECONDS + ORACLE_SECONDS_PER_TAPE * count * $#))
  say "Recording into $folder. To repeat: ./dev oracle --stacks --first $first --count $count $*"
  with_time_limit "$seconds" tests/oracle/record.py "$folder/tapes" "$@" --first "$first" --count "$count"
  say "==> tests/oracle/stacks.py"
  with_time_limit "$seconds" tests/oracle/stacks.py "'$cli' rm --stacks" "$folder/tapes"
  mkdir -p "$folder/steps"
  for scenario in lessons/*.toml tests/stacks/*.toml; do
    mode=()
    if [[ $scenario == lessons/* ]]; then mode=(--lesson); fi
    "$cli" run "$scenario" "${mode[@]}" --until 2m --steps "$folder/steps/${scenario//\//-}.jsonl" >/dev/null 2>&1 ||
      [ $? = 3 ]
  done
  say "==> tests/oracle/callers.py"
  with_time_limit "$ORACLE_START_SECONDS" tests/oracle/callers.py "$folder"/steps/*.jsonl
}

# check_recorded_stacks COMMAND: the traces in tests/stacks need no Java.
check_recorded_stacks() {
  step python3 -m unittest discover --start-directory tests/oracle --pattern 'test_*.py'
  say "==> tests/oracle/stacks.py"
  tests/oracle/stacks.py "'$1' rm --stacks" tests/stacks
}
