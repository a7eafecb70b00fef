#!/usr/bin/env bash
# soak.sh DURATION [TARGET]: runs TestSoak in every kind of build at once. See docs/testing.md.
set -euo pipefail
cd "$(dirname "$0")/../cont"
duration=${1:?give a duration, such as 10m} target=${2:-$(go env GOARCH)}
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

CGO_ENABLED=0 go test -c -o "$out/plain"
go test -c -race -o "$out/race"
go test -c -ldflags=-linkmode=external -o "$out/cgo" # which links runtime/cgo
go test -c -buildmode=pie -o "$out/pie"

runs=()
for build in plain race cgo pie; do
  for procs in 1 8; do
    GOMAXPROCS=$procs "$out/$build" -test.v -test.timeout 0 -test.run "^TestSoak$/$target" -soak "$duration" >"$out/$build-$procs.log" 2>&1 &
    runs+=($!)
  done
done
status=0
for run in "${runs[@]}"; do wait "$run" || status=1; done
(cd "$out" && tail -n +1 ./*.log)
exit $status
