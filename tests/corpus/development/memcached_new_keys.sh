# shellcheck shell=bash
# memcached gets new keys, under a limit that it is far from.
# Leaks: *
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

start_memcached -m 4096
load memcached --size 1000 2000
stop_server TERM
