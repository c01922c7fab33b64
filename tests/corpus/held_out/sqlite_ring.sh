# shellcheck shell=bash
# An SQLite table in memory keeps only the last second of its rows.
# Leaks: none
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

run_sqlite 'CREATE TABLE log(time, body); CREATE INDEX by_time ON log(time);' \
    "INSERT INTO log SELECT TICK, printf('%.1500c', 'l') FROM generate_series(1, 150);
    DELETE FROM log WHERE time < TICK - 20;"
