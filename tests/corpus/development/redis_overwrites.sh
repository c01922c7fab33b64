# shellcheck shell=bash
# Redis is filled at the start, and the same keys are then overwritten.
# Leaks: none
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

start_redis
load redis --first 15000 --keys 15000 --size 500 2500
stop_server TERM
