#!/usr/bin/env bash
# usage: create-toolchain.sh PREFIX [FILE]     Creates the environment of environment.yml, or FILE, with whatever is at hand.
set -euo pipefail
prefix=$1
file=${2:-environment.yml}
mapfile -t packages < <(sed -n '/^dependencies:/,$s/^ *- *\([^ #]*\).*/\1/p' "$file")
# antlr-cpp-runtime ships stray files of an old GoogleTest, so the real one is installed again, last.
gtest=$(printf '%s\n' "${packages[@]}" | grep '^gtest=' || true)

with_conda() {
  local options=(--yes --quiet --prefix "$prefix" --override-channels --channel conda-forge)
  "$1" create "${options[@]}" "${packages[@]}"
  [[ -z $gtest ]] || "$1" install "${options[@]}" --force-reinstall "$gtest"
}

with_rattler() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  local python=python3
  # Some systems have pip without venv, and some the reverse.
  if ! python3 -m pip --version &>/dev/null && python3 -m venv "$scratch/venv" &>/dev/null; then
    python=$scratch/venv/bin/python
  fi
  if ! "$python" -m pip install --quiet --target "$scratch/site" 'py-rattler>=0.15,<1' &>"$scratch/log"; then
    echo "dev: install micromamba, mamba or conda (or Python 3.9+ with pip, able to fetch py-rattler), then run this again"
    exit 2
  fi
  PYTHONPATH=$scratch/site "$python" tools/install_packages.py "$prefix" "$gtest" "${packages[@]}"
}

echo "dev: creating the environment of $file in $prefix (once; up to 3 GB)"
rm -rf "$prefix"
if installer=$(command -v micromamba || command -v mamba || command -v conda); then
  with_conda "$installer"
else
  with_rattler
fi
# Written last: ./dev starts over if it is missing or differs.
cp "$file" "$prefix/environment.yml"
