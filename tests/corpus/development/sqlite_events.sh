# shellcheck shell=bash
# An SQLite table in memory gets rows and loses none.
# Leaks: *
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

run_sqlite 'CREATE TABLE events(time, body);' \
    "INSERT INTO events SELECT TICK, printf('%.500c', 'e') FROM generate_series(1, 200);"
