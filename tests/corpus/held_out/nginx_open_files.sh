# shellcheck shell=bash
# nginx serves a file through its cache of open files, to clients of which some stall briefly.
# Leaks: none
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

seq 5000 >page
start_nginx 'open_file_cache max=100; client_header_buffer_size 16k;'
load http --rate 600 --stall 400 --most-stalled 300
stop_server TERM
