#!/usr/bin/env bash
# Runs the benchmarks that were built in BUILD_FOLDER. Call it through `./dev bench`.
set -euo pipefail
build=${1:?usage: bench/run.sh BUILD_FOLDER}

# This one starts a server and takes minutes, so it runs only when it is named.
if [[ ${2:-} == metastore ]]; then
  PYTHONPATH=tests/integration exec tests/integration/python.sh bench/metastore_snapshot.py "$build/viewshed" "${@:3}"
fi

if [[ ${2:-engine} == engine ]]; then
  "$build/bench/engine_bench"
  [[ -z ${2:-} ]] || exit 0
fi

if [[ ${2:-} == report ]]; then
  exec tests/integration/python.sh bench/html_report.py "$build/viewshed"
fi

if [[ ${2:-} == spark ]]; then
  jar=$(python tools/package/package.py "$build" jar -o "$build/bench/spark")
  exec tests/integration/python.sh bench/spark_extension.py "$jar" "${VIEWSHED_SHARED:-../shared}"
fi

if [[ ${2:-} == access ]]; then
  exec python bench/access_audit.py "$build/viewshed" "$build/bench/access"
fi

if [[ ${2:-} == cloud ]]; then
  exec python bench/cloud_audit.py "$build/viewshed" "$build/bench/cloud"
fi

if [[ ${2:-} == planted ]]; then
  exec python bench/plant_bypasses.py "$build/bench/planted" --views 100000 --audit "$build/viewshed"
fi

if [[ ${2:-} == repositories ]]; then
  tools/python-environment.sh build/environments/repositories bench/requirements-repositories.txt
  exec build/environments/repositories/bin/python bench/repositories.py "$build/viewshed" "${@:3}"
fi

# Compiled sqlglot replaces the modules of the pure one, so it needs an environment of its own.
tools/python-environment.sh build/environments/peers bench/speed/requirements.txt
tools/python-environment.sh build/environments/compiled bench/speed/requirements-compiled.txt
for part in ${2:-peers scale growth shapes translation}; do
  if [[ $part == translation ]]; then
    PYTHONPATH=tests/integration tests/integration/python.sh bench/translate_views.py "$build/viewshed" \
      "${VIEWSHED_SHARED:-../shared}" build/environments/compiled/bin/python
    continue
  fi
  build/environments/peers/bin/python bench/speed/main.py "$build" "${VIEWSHED_SHARED:-../shared}" "$part"
done
