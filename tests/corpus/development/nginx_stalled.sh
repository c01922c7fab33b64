# shellcheck shell=bash
# Connections that never finish their request pile up in nginx.
# Leaks: *
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

start_nginx 'client_header_buffer_size 4k; location /page { return 200; }'
load http --rate 400 --stall 200
stop_server TERM
