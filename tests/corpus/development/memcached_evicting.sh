# shellcheck shell=bash
# memcached is full from the start, and evicts a key for each new one.
# Leaks: none
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

start_memcached -m 16
load memcached --first 15000 --size 1000 2000
stop_server TERM
