# shellcheck shell=bash
# A Python service keeps every session, in objects small enough for Python's own allocator.
# Leaks: *
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

start_python all
load lines --rate 3000 --size 200 440
await_end
