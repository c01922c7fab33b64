# shellcheck shell=bash
# Redis loads its keys from an RDB file, and clients overwrite them with values of the same size.
# Leaks: none
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

RECORD='env' start_redis --enable-debug-command yes
redis debug populate 100000 key 400
redis save
stop_server TERM

start_redis
load redis --rate 3000 --keys 100000 --size 400 400
stop_server TERM
