# shellcheck shell=bash
# A Python service keeps every session in a global dict.
# Leaks: *
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

start_python all
load lines --rate 1600 --size 600 1800
await_end
