#!/bin/bash
# run.sh PEER: builds a Java peer into $BUILD and runs it with its JVM's settings. The Go harness calls this.
set -euo pipefail
cd "$(dirname "$0")/.."
export BUILD=${BUILD:?set BUILD to a folder for class files}
hotspot=../tools/hotspot/run.sh
classes=$BUILD/peer-$1

# compile JDK_HOME JAVAC_ARGS...
compile() {
  local home=$1; shift
  [ -e "$classes/ok" ] && [ -z "$(find peers programs -name '*.java' -newer "$classes/ok")" ] && return
  "$home/bin/javac" -nowarn -d "$classes" peers/Peer.java "$@" >&2
  touch "$classes/ok"
}

# with_jvmci VERSION SOURCES JAVA_ARGS...: runs a peer that stands on the classes of the HotSpot tool.
with_jvmci() {
  local v=$1 sources=$2 home=JDK$1; shift 2
  [ -e "$BUILD/$v/ok" ] || bash $hotspot java "$v" Vm >/dev/null </dev/null
  compile "${!home}" "@$BUILD/$v/exports" -cp "$BUILD/$v" $sources programs/*.java peers/programs/Host.java ../tools/hotspot/programs/Cases.java
  bash $hotspot java "$v" -cp "$classes:$BUILD/$v" "$@"
}

streams=(-XX:+UseSerialGC -Xms2g -XX:ReservedCodeCacheSize=600m StreamPeer)

# The captured code is for this collector and object layout. C1 compiles the harness, and Graal only its stubs.
run_captured() {
  with_jvmci 17 "peers/RunPeer.java peers/Captured.java" -Djvmci.Compiler=graal -XX:UseAVX=2 -XX:+UseSerialGC -XX:-UseCompressedOops \
    -XX:-UseCompressedClassPointers -XX:TieredStopAtLevel=1 -Xms256m -Xmx256m -XX:+AlwaysPreTouch -XX:MaxJavaStackTraceDepth=100000 \
    -XX:ReservedCodeCacheSize=240m -XX:CompileCommand=quiet '-XX:CompileCommand=dontinline,programs.*::*' "$@" RunPeer captured/units-17.jsonl.gz
}

case $1 in
  loom)
    internals=--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
    compile "$JDK25" $internals peers/LoomPeer.java
    "$JDK25/bin/java" $internals -XX:+UseParallelGC -Xms1g -Xmx3g -XX:+AlwaysPreTouch -XX:-TieredCompilation -Xbatch \
      -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,LoomPeer::descend -cp "$classes" LoomPeer ;;
  serializer) with_jvmci 25 peers/StreamPeer.java "${streams[@]}" serialize ;;
  installer) with_jvmci 17 "peers/StreamPeer.java ../tools/differential/testdata/000035-000035/src/*.java" "${streams[@]}" install ;;
  run) run_captured ;;
  roots) run_captured -Xmn1m ;; # a small eden keeps the rest of a collection short
  *) echo "run.sh: no peer $1" >&2; exit 2 ;;
esac
