# shellcheck shell=bash
# Redis gets new keys that expire after a second.
# Leaks: none
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

start_redis
load redis --command 'SET key:KEY VALUE PX 1000' --size 1000 6000
stop_server TERM
