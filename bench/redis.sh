# shellcheck shell=bash disable=SC2154 # scripts/bench sets the variables
# Redis under redis-benchmark. Servers run on one core and clients on the other.

# Prints a command that becomes a server, with the socket SOCKET.
redis_server() {
    ln -sf "$(command -v redis-check-rdb)" "$scratch/redis-server" # one program, as in Debian
    echo "$scratch/redis-server --port 0 --save '' --unixsocket $1"
}

# The client is no child of the server's, so its time does not count.
redis_under_load() {
    local socket="$scratch/socket-\$\$"
    echo "(taskset -c 1 sh -c \"until redis-cli -s $socket ping; do sleep 0.05; done 2>&1;" \
        "redis-benchmark -s $socket -t set,get,lpush,lpop,hset -n 500000 -c 4 -P 32 -r 200000 -d 100;" \
        "redis-cli -s $socket shutdown\" &); exec $1 $(redis_server "$socket")"
}

# Debian's Redis runs on jemalloc, so that needs no baseline of its own.
bench_redis() {
    compare 0 jemalloc "$(redis_under_load '')" profiled "$(redis_under_load 'env MALLOC_CONF=prof:true')" \
        control "$(redis_under_load '')" floor "$(redis_under_load "env LD_PRELOAD=$bin/floor.so")" \
        tenure "$(redis_under_load "$record")"
}

# A server that shared its core would show the scheduler's delays, so these take turns.
bench_latency() {
    local name round
    local -A prefixes=([alone]="" [control]="" [tenure]=$record)
    local names=(alone control tenure)
    for name in "${names[@]}"; do
        taskset -c 0 sh -c "exec ${prefixes[$name]} $(redis_server "$scratch/$name")" >/dev/null &
        until redis-cli -s "$scratch/$name" ping &>/dev/null; do sleep 0.05; done
    done
    for ((round = 0; round < 11 * ${ROUNDS:-9}; round++)); do
        for name in "${names[@]:round % 3}" "${names[@]:0:round % 3}"; do
            taskset -c 1 redis-benchmark -s "$scratch/$name" -t set -n 100000 -P 8 -r 200000 -d 100 --csv |
                awk -F '"' 'END { print $14 }' >>"$scratch/$name.p99"
        done
    done
    printf '  %-10s %8s %10s\n' '' 'p99 ms' 'over first'
    for name in "${names[@]}"; do
        redis-cli -s "$scratch/$name" shutdown
        printf '  %-10s %8.3f %10.3f\n' "$name" "$(median <"$scratch/$name.p99")" \
            "$(paste "$scratch/$name.p99" "$scratch/alone.p99" | awk '{ print $1 / $2 }' | median)"
    done
    wait
}
