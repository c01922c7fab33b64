# shellcheck shell=bash
# What the corpus's servers share. Each script runs in an empty folder, takes its length in seconds,
# and starts its server under $RECORD, listening only on the Unix socket ./socket.
set -euo pipefail
corpus=$(dirname "${BASH_SOURCE[0]}")
seconds=$1
# shellcheck source=tests/real/programs/serve.sh
source "$corpus/../real/programs/serve.sh"

# Usage: load PROTOCOL [OPTION...]
load() {
    /usr/bin/python3 "$corpus/load.py" "$seconds" "$@"
}

# Debian's redis-tools has the whole server, under another name, and starts no service.
# shellcheck disable=SC2120 # the options are optional
start_redis() {
    ln -sf "$(command -v redis-check-rdb)" redis-server
    start_server ./redis-server --port 0 --unixsocket socket --save '' --dir . "$@"
    await redis get ready
}

redis() {
    redis-cli -e -s socket "$@"
}

start_memcached() {
    start_server memcached -u "$(id -un)" -s "$PWD/socket" -t 2 "$@"
    await test -S socket
}

# Takes the directives of its one server.
start_nginx() {
    ulimit -n "$(ulimit -Hn)"
    cat >nginx.conf <<END
daemon off;
user $(id -un) $(id -gn);
pid nginx.pid;
error_log stderr;
events { worker_connections 16384; }
http {
    access_log off;
    client_body_temp_path temporary;
    fastcgi_temp_path temporary;
    proxy_temp_path temporary;
    scgi_temp_path temporary;
    uwsgi_temp_path temporary;
    keepalive_requests 1000000;
    client_header_timeout 1d;
    server {
        listen unix:$PWD/socket;
        root .;
        $1
    }
}
END
    start_server nginx -p "$PWD" -c nginx.conf -e stderr
    await test -S socket
}

# Takes how many entries the service keeps, or "all". It ends when its client does.
start_python() {
    start_server /usr/bin/python3 "$corpus/service.py" "$1"
    await test -S socket
}

await_end() {
    trap - EXIT
    wait "$server"
}

# Runs the statements FIRST, and then EACH twenty times a second, in a database in memory. TICK in
# them stands for the number of the turn.
# Usage: run_sqlite FIRST EACH
run_sqlite() {
    local prefix tick
    read -ra prefix <<<"$RECORD"
    {
        echo "$1"
        for ((tick = 0; tick < seconds * 20; tick++)); do
            echo "${2//TICK/$tick}"
            sleep 0.05
        done
    } | "${prefix[@]}" sqlite3 -bail -init /dev/null :memory: >/dev/null
}
