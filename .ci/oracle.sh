# shellcheck shell=bash
# `./dev oracle`: fresh comparisons with Hadoop's own ResourceManager.

# The oracle's first run downloads Hadoop.
ORACLE_START_SECONDS=600
ORACLE_SECONDS_PER_TAPE=10
# The rarest excuses take some thousands of seeds to come up.
EXCUSED_SEEDS=20000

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

# record_transcripts FOLDER: Hadoop's answers to the calls of each run that a transcript shows.
record_transcripts() {
  local folder=$1 calls=$1/calls/transcripts
  mkdir -p "$calls"
  TRANSCRIPT_CALLS=$(cd "$calls" && pwd) step cargo test --locked --test transcripts
  say "Replaying the transcripts through Hadoop"
  with_time_limit "$ORACLE_START_SECONDS" tests/oracle/replay.py "$calls" "$folder/tapes/transcripts"
}

# replay_excused COMMAND FOLDER FIRST COUNT: Hadoop's answers to runs in which the property test excuses a stuck job,
# COUNT for each excuse. If they are ours, Hadoop leaves that job stuck too.
replay_excused() {
  local cli=$1 folder=$2 first=$3 count=$4 excuse scenario seed
  mkdir -p "$folder/excused" "$folder/calls"
  SEEDS=$first..$((first + EXCUSED_SEEDS)) EXCUSED=$(cd "$folder/excused" && pwd) \
    step cargo test --locked --release --lib invariants_hold -- --nocapture
  for excuse in "$folder"/excused/*/; do
    excuse=$(basename "$excuse")
    for scenario in $(find "$folder/excused/$excuse" -name '*.toml' -exec basename {} \; | sort -n | sed -n "1,${count}p"); do
      seed=${scenario%.toml}
      say "Replaying seed $seed ($excuse) through Hadoop"
      "$cli" run "$folder/excused/$excuse/$scenario" --until 20m --calls "$folder/calls/$seed.jsonl" >/dev/null 2>&1
      with_time_limit "$ORACLE_START_SECONDS" \
        tests/oracle/replay.py "$folder/calls/$seed.jsonl" "$folder/tapes/$excuse/$seed.jsonl"
    done
  done
}

compare_with_hadoop() {
  local count=10 first=$((RANDOM * 32768 + RANDOM)) families=() family excused=false stacks=false words=false
  local folder=$TARGET/oracle cli=$TARGET/release/yarn-playground release=3.5
  while [ $# -gt 0 ]; do
    case $1 in
      --count | --first)
        [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || fail "$1 takes a positive whole number."
        if [ "$1" = --count ]; then count=$2; else first=$2; fi
        shift
        ;;
      --hadoop)
        [[ ${2:-} =~ ^3\.[345]$ ]] || fail "--hadoop takes 3.3, 3.4 or 3.5."
        release=$2
        shift
        ;;
      --excused) excused=true ;;
      --stacks) stacks=true ;;
      --words) words=true ;;
      -*) fail "no option '$1'; see ./dev help" ;;
      *) families+=("$1") ;;
    esac
    shift
  done
  if [ "$release" != 3.5 ] && { $excused || $stacks || $words; }; then fail "--hadoop is only for comparing tapes."; fi
  if [ ${#families[@]} = 0 ]; then
    for family in tests/tapes/*/; do families+=("$(basename "$family")"); done
  fi
  need_java
  need_python
  need_rust
  step cargo build --locked --release
  rm -rf "$folder"
  if $excused; then
    say "Recording into $folder. To repeat: ./dev oracle --excused --first $first --count $count"
    replay_excused "$cli" "$folder" "$first" "$count"
    check_tapes "$cli" "$folder/tapes"
    return
  fi
  if $words; then
    check_words "$cli" "$folder"
    return
  fi
  if $stacks; then
    check_stacks "$cli" "$folder" "$first" "$count" "${families[@]}"
    return
  fi
  say "Recording into $folder. To repeat: ./dev oracle --hadoop $release --first $first --count $count ${families[*]}"
  with_time_limit $((ORACLE_START_SECONDS + ORACLE_SECONDS_PER_TAPE * count * ${#families[@]})) \
    tests/oracle/record.py "$folder/tapes" "${families[@]}" --first "$first" --count "$count" --hadoop "$release"
  if [ "$release" = 3.5 ]; then
    record_examples "$cli" "$folder"
    record_transcripts "$folder"
  fi
  check_tapes "$cli" "$folder/tapes"
}
