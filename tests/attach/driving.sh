# shellcheck shell=bash disable=SC2034 # the callers read $answer
# Starts and drives a process to attach to. It has $ROOT, $TENURE and an empty working folder.
set -euo pipefail

export PATH=$ROOT/tests/attach:$PATH:/usr/local/lib/tenure-tests/usr/sbin
export HOST_TIMEOUT=600
started=()
trap '((${#started[@]} == 0)) || kill -KILL "${started[@]}" 2>/dev/null || true' EXIT

# Starts a command that answers with a line once it is ready. Sets $pid, and $answer to that line.
start() {
    rm -f orders answers
    mkfifo orders answers
    "$@" <orders >answers &
    pid=$!
    started+=("$pid")
    exec 7>orders 8<answers
    read -r answer <&8
}

order() {
    echo "$*" >&7
    read -r answer <&8
}

# Ends its input, and waits for it to succeed. Its last line is then in $answer.
finish() {
    exec 7>&-
    answer=$(tail -1 <&8)
    unset 'started[-1]'
    wait "$pid"
}

# No other process may keep the input open.
tenure() {
    "$TENURE" "$@" 7>&- 8<&-
}

# Waits until a command succeeds, for half a minute at most.
await() {
    local deadline=$((SECONDS + 30))
    until "$@" &>/dev/null; do
        ((SECONDS < deadline)) || { echo "never true: $*" >&2 && return 1; }
        sleep 0.01
    done
}

is_recorded() {
    grep -q '/\.tenure-[0-9]*$' "/proc/$1/maps"
}

has_tenure_thread() {
    grep -qs '^tenure' /proc/"$1"/task/*/comm
}
