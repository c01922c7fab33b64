# shellcheck shell=bash
# Serves pages from two workers, and from two more after a reload. Under root they become nobody.
set -euo pipefail
# shellcheck source=tests/real/programs/serve.sh
source "$(dirname "$0")/serve.sh"

configure() {
    cat >nginx.conf <<END
daemon off;
pid nginx.pid;
error_log stderr;
worker_processes 2;
events { worker_connections 8192; }
http {
    access_log off;
    client_body_temp_path temporary;
    fastcgi_temp_path temporary;
    proxy_temp_path temporary;
    scgi_temp_path temporary;
    uwsgi_temp_path temporary;
    gzip on;
    gzip_types text/plain;
    server {
        listen unix:$PWD/socket;
        root .;
        location /version { return 200 $1; }
    }
}
END
}

get() {
    curl --silent --show-error --fail --compressed --noproxy '*' --unix-socket socket "http://localhost/$1"
}

serves_version() {
    [[ $(get version) == "$1" ]]
}

seq 10000 >page
chmod 644 page
configure 1
PATH=$PATH:/usr/local/lib/tenure-tests/usr/sbin start_server nginx -p "$PWD" -c nginx.conf -e stderr
await serves_version 1
get 'page?[1-200]' | cksum
configure 2
kill -HUP "$server"
await serves_version 2
get 'page?[1-200]' | cksum
stop_server QUIT # after TERM, a worker that is slow to end would be killed
