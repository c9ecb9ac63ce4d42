# shellcheck shell=bash
# `./dev oracle`: fresh comparisons with Hadoop's own ResourceManager.

# The oracle's first run downloads Hadoop.
ORACLE_START_SECONDS=600
ORACLE_SECONDS_PER_TAPE=10

# record_examples COMMAND FOLDER: Hadoop's answers to the calls that each example makes.
record_examples() {
  local cli=$1 folder=$2 example name
  mkdir -p "$folder/calls"
  for example in examples/*.toml; do
    name=$(basename "$example" .toml)
    say "Replaying $example through Hadoop"
    # Status 3 is an expectation that ten minutes are too few for.
    "$cli" run "$example" --until 10m --calls "$folder/calls/$name.jsonl" >/dev/null 2>&1 || [ $? = 3 ]
    with_time_limit "$ORACLE_START_SECONDS" \
      tests/oracle/replay.py "$folder/calls/$name.jsonl" "$folder/tapes/examples/$name.jsonl"
  done
}

compare_with_hadoop() {
  local count=10 first=$((RANDOM * 32768 + RANDOM)) families=() family
  local folder=$TARGET/oracle cli=$TARGET/release/yarn-playground
  while [ $# -gt 0 ]; do
    case $1 in
      --count | --first)
        [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || fail "$1 takes a positive whole number."
        if [ "$1" = --count ]; then count=$2; else first=$2; fi
        shift
        ;;
      -*) fail "no option '$1'; see ./dev help" ;;
      *) families+=("$1") ;;
    esac
    shift
  done
  if [ ${#families[@]} = 0 ]; then
    for family in tests/tapes/*/; do families+=("$(basename "$family")"); done
  fi
  need_java
  need_python
  need_rust
  step cargo build --locked --release
  rm -rf "$folder"
  say "Recording into $folder. To repeat: ./dev oracle --first $first --count $count ${families[*]}"
  with_time_limit $((ORACLE_START_SECONDS + ORACLE_SECONDS_PER_TAPE * count * ${#families[@]})) \
    tests/oracle/record.py "$folder/tapes" "${families[@]}" --first "$first" --count "$count"
  record_examples "$cli" "$folder"
  check_tapes "$cli" "$folder/tapes"
}
