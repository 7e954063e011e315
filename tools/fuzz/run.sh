#!/usr/bin/env bash
# usage: run.sh BUILD_FOLDER LAW [SECONDS [LIBFUZZER_FLAG...]]     Called by ./dev fuzz.
set -euo pipefail
law=${2:?name a folder of tests/fuzz/inputs}
work=$1/fuzz/$law
shared=${VIEWSHED_SHARED:-../shared}
seeds=("tests/fuzz/inputs/$law")
mkdir -p "$work/corpus"
case $law in
  readers)
    bytes=4096
    seeds+=(examples/warehouse tests/api/snapshots)
    [[ ! -d $shared ]] || seeds+=("$shared/samples")
    ;;
  metastore | script | notebook | python | scala | ipynb | shell | yaml | dbt-*) bytes=4096 ;;
  locations | definitions) bytes=256 ;;
  *)
    bytes=800
    python tools/fuzz/seeds.py "$shared/corpus" "$law" "$work/corpus"
    ;;
esac
VIEWSHED_LAW=$law exec "$1/tests/fuzzer" "$work/corpus" "${seeds[@]}" -max_total_time="${3:-600}" -max_len=$bytes \
  -timeout=20 -artifact_prefix="$work/" "${@:4}"
