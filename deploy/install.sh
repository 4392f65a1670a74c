#!/bin/sh
# Installs a release's jars, or those that `./mvnw -Dquick package` has built, and makes PREFIX/bin/heddle run them.
#
#   deploy/install.sh [PREFIX]      /opt/heddle by default
set -eu
umask 022
home=$(cd "$(dirname "$0")/.." && pwd)
jars=$home/target launcher=$home/heddle
[ ! -f "$home/lib/heddle.jar" ] || jars=$home/lib launcher=$home/bin/heddle

for jar in heddle.jar heddle-hadoop.jar; do
    if [ ! -f "$jars/$jar" ]; then
        echo "install.sh: there is no $jars/$jar; run ./mvnw -Dquick package first" >&2
        exit 1
    fi
done

mkdir -p "${1:-/opt/heddle}/bin"
prefix=$(cd "${1:-/opt/heddle}" && pwd)

# Each installation gets its own folder, so an upgrade never changes the classes of a running process.
release=$(mktemp -d "$prefix/release-$(date +%Y%m%d)-XXXX")
chmod 755 "$release"
"${JAVA_HOME:+$JAVA_HOME/bin/}java" -Djarmode=tools -jar "$jars/heddle.jar" extract --destination "$release"
install -m 644 "$jars/heddle-hadoop.jar" "$home/LICENSE" "$release"
mkdir "$release/deploy"
install -m 755 "$launcher" "$release"
install -m 755 "$home/deploy/archive-classes.sh" "$release/deploy"
# Without its class archives Heddle only starts more slowly, and the launcher has said so.
HEDDLE_JAR=$release/heddle.jar "$release/heddle" --prepare || true

# The launcher chooses the JVM's options. Sourced, it keeps the name by which it was called.
cat >"$prefix/bin/heddle.new" <<SCRIPT
#!/usr/bin/env bash
HEDDLE_JAR='$release/heddle.jar'
. '$release/heddle'
SCRIPT
chmod 755 "$prefix/bin/heddle.new"
mv -f "$prefix/bin/heddle.new" "$prefix/bin/heddle"
echo "$prefix/bin/heddle now runs $release"
