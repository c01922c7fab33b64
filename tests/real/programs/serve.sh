# shellcheck shell=bash
# What the scripts of the servers share.

# Starts a command, under $RECORD, as a server that ends with the script.
start_server() {
    local prefix
    read -ra prefix <<<"$RECORD"
    "${prefix[@]}" "$@" &
    server=$!
    trap 'kill $server; wait $server' EXIT
}

# Waits until a command succeeds, or fails once the server has ended.
await() {
    until "$@" &>/dev/null; do
        kill -0 "$server"
        sleep 0.05
    done
}

# Sends a signal, and gives the server's status.
stop_server() {
    trap - EXIT
    kill "-$1" "$server"
    wait "$server"
}
