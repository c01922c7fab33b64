# shellcheck shell=bash
# nginx serves a file, while a fixed number of slow clients come and go.
# Leaks: none
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

seq 1000 >page
start_nginx ''
load http --rate 1000 --stall 200 --most-stalled 200
stop_server TERM
