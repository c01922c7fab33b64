# shellcheck shell=bash
# Redis gets new keys that never expire.
# Leaks: *
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

start_redis
load redis --rate 3000 --size 200 1200
stop_server TERM
