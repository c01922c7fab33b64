# shellcheck shell=bash
# A Redis list is pushed to, and nobody pops it.
# Leaks: *
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

start_redis
load redis --command 'RPUSH jobs VALUE' --size 300 1500
stop_server TERM
