# shellcheck shell=bash
# A Python service keeps its last 5,000 sessions in a global dict.
# Leaks: none
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

start_python 5000
load lines --first 6000 --rate 1600 --size 600 1800
await_end
