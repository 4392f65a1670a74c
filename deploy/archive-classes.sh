#!/usr/bin/env bash
# Makes the class archives that Heddle starts from: FOLDER/server.jsa and FOLDER/client.jsa. They fit only this very
# Java and this very jar, which must be an extracted one. `heddle --prepare` calls this.
#
#   archive-classes.sh JAVA JAR FOLDER
#
# A throwaway cluster on loopback, with authentication on, shows which classes are needed.
set -euo pipefail
java=$1 jar=$2 folder=$3
patience_s=300

work=$(mktemp -d "${TMPDIR:-/tmp}/heddle-classes.XXXXXX")
cluster= url= token=

clean_up() {
    local status=$?
    stop_cluster
    [ $status = 0 ] || tail -n 20 "$work/log" >&2
    rm -rf "$work" "$folder"/*.$$
}

# The caller's variables could point the cluster at a real database, or a command at a real server.
exec_java() {
    exec env -i PATH="$PATH" LANG="${LANG:-C}" LC_ALL="${LC_ALL:-}" HEDDLE_SERVER="$url" HEDDLE_TOKEN="$token" \
        XDG_STATE_HOME="$work/state" \
        "$java" -Xmx512m -XX:TieredStopAtLevel=1 "$@" </dev/null >>"$work/log" 2>&1
}

start_cluster() {
    : >"$work/log"
    exec_java -XX:+UseSerialGC "-XX:DumpLoadedClassList=$work/server.classes" -jar "$jar" \
        dev --auth --port=0 --executor=plain --trust-users "--data-dir=$work/data" &
    cluster=$!
    until url=$(sed -n 's/^Heddle is serving at \([^ ]*\) .*/\1/p' "$work/log") && [ -n "$url" ]; do
        kill -0 $cluster 2>/dev/null && [ $SECONDS -lt $patience_s ] || exit 1
        sleep 0.2
    done
    token=$(cat "$work/data/server/admin.token")
}

stop_cluster() {
    [ -z "$cluster" ] || { kill $cluster && wait $cluster; } 2>/dev/null || true
    cluster=
}

record_command() {
    (exec_java -XX:+UseSerialGC "-XX:DumpLoadedClassList=$work/client-$1.classes" -jar "$jar" "$@")
}

# Newer Javas number the classes of each list, and the numbers would clash.
# An archived species of method handle crashes Java 17 once a profiler or an agent watches classes load.
merge_lists() {
    sed '/ source: /d; /Species_/d; s/ id: [0-9]*$//' "$@" | awk '!seen[$0]++'
}

# Only under G1 are objects archived too.
dump() {
    local archive=$folder/$1.jsa
    merge_lists "$work/$1"*.classes >"$work/list"
    (exec_java -XX:+UseG1GC -Xshare:dump "-XX:SharedClassListFile=$work/list" "-XX:SharedArchiveFile=$archive.$$" -cp "$jar")
    chmod a+r "$archive.$$"
    mv -f "$archive.$$" "$archive"
}

trap clean_up EXIT
mkdir -p "$folder"
# What a killed attempt left. The launcher lets only one run at a time.
rm -f "$folder"/*.jsa.*
start_cluster
record_command run --pending-timeout=1m -- echo hello
record_command apps
record_command status 1 --containers
record_command nodes
stop_cluster
dump client
dump server
