#!/bin/sh
# Installs the jars that `./mvnw -Dquick package` has built, and makes PREFIX/bin/heddle run them.
#
#   deploy/install.sh [PREFIX]      /opt/heddle by default
set -eu
umask 022
checkout=$(cd "$(dirname "$0")/.." && pwd)

for jar in heddle.jar heddle-hadoop.jar; do
    if [ ! -f "$checkout/target/$jar" ]; then
        echo "install.sh: there is no $checkout/target/$jar; run ./mvnw -Dquick package first" >&2
        exit 1
    fi
done

mkdir -p "${1:-/opt/heddle}/bin"
prefix=$(cd "${1:-/opt/heddle}" && pwd)

# Each installation gets its own folder, so an upgrade never changes the classes of a running process.
release=$(mktemp -d "$prefix/release-$(date +%Y%m%d)-XXXX")
chmod 755 "$release"
"${JAVA_HOME:+$JAVA_HOME/bin/}java" -Djarmode=tools -jar "$checkout/target/heddle.jar" extract --destination "$release"
install -m 644 "$checkout/target/heddle-hadoop.jar" "$checkout/LICENSE" "$release"
mkdir "$release/deploy"
install -m 755 "$checkout/heddle" "$release"
install -m 755 "$checkout/deploy/archive-classes.sh" "$release/deploy"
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
