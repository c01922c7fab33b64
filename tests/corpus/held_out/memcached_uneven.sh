# shellcheck shell=bash
# memcached gets new keys of very different sizes, with no limit in sight.
# Leaks: *
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

start_memcached -m 8192
load memcached --rate 400 --size 100 20000
stop_server TERM
