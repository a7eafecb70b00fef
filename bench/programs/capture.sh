#!/bin/bash
# Has Graal compile the programs here, and replaces ../captured. It needs $JDK17 and $JDK25.
set -euo pipefail
cd "$(dirname "$0")/.."
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
bash ../tools/hotspot/run.sh capture "$out" programs/*.java
for file in "$out"/wide/*; do gzip -9n <"$file" >"captured/$(basename "$file").gz"; done
