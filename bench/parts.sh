# shellcheck shell=bash disable=SC2154 # scripts/bench sets the variables
# What tenure's parts cost, each by itself.

count_instructions() {
    env "$1" valgrind --tool=callgrind --callgrind-out-file="$scratch/callgrind" "$bin/churn" 1 "$2" &>/dev/null
    callgrind_annotate --threshold=100 --auto=no "$scratch/callgrind" |
        awk -v pairs="$2" '/(tenure\.h|allocation\.c|floor\.c):(malloc|free)( |$)/ { gsub(",", ""); sum += $1 }
            END { printf "%.1f", sum / pairs }'
}

bench_instructions() {
    echo "  for a malloc and its free: $(count_instructions LD_PRELOAD="$bin/floor.so" 2000000) in the" \
        "floor, $(count_instructions LD_PRELOAD=bazel-bin/dist/lib/libtenure_preload.so 2000000) in tenure"
}

operations() {
    local modules=()
    for ((i = 0; i < $5; i++)); do
        modules+=("$scratch/relay$i.so")
        cp -f "$bin/relay.so" "${modules[i]}"
    done
    "$bin/operations" "${@:1:4}" "${modules[@]}"
}

bench_operations() {
    echo "  threads  stacks  depth  samples  modules sample ns   free ns  rotation ms  its wait µs     bytes"
    operations 1 100 20 10000 10
    operations 10 100 20 10000 10
    operations 1 1000 20 10000 10
    operations 1 9000 20 10000 10
    operations 1 100 200 10000 10
    operations 1 100 20 1000 10
    operations 1 100 20 10000 100
}

bench_memory() {
    local megabytes alone recorded
    for megabytes in 1 1000 10000; do
        read -r alone _ < <("$bin/hoard" $megabytes 0)
        read -r recorded _ < <($record "$bin/hoard" $megabytes 0)
        awk '{ printf "  a heap of %5d MB: %.1f MB more resident\n", $1, ($3 - $2) * 1024 / 1e6 }' \
            <<<"$megabytes $alone $recorded"
    done
}

# A program with one thread is not woken at all. This has the thread that one with more would get.
bench_idle() {
    local seconds=${IDLE_SECONDS:-120}
    ${record% --} --background always -- "$bin/hoard" 100 "$seconds" | awk -v seconds="$seconds" \
        '{ printf "  from %d s to %d s after filling 100 MB: %.3f%% of a core, %.1f kB written a second\n",
            seconds, 2 * seconds, $2 / 1e4 / seconds, $3 / 1e3 / seconds }'
}

bench_start() {
    hyperfine --shell=none --warmup 20 --runs 300 --export-csv "$scratch/start.csv" \
        -n alone /bin/true -n tenure "$record /bin/true" \
        -n preloaded "env LD_PRELOAD=bazel-bin/dist/lib/libtenure_preload.so /bin/true" &>/dev/null
    awk -F , 'NR > 1 { printf "  %-10s %5.2f ms\n", $1, $4 * 1000 }' "$scratch/start.csv"
}

# Each process has its code at other addresses, which alone can double the time.
time_locks() {
    local runs column
    runs=$(for _ in {1..15}; do sh -c "$2 $bin/locking"; done)
    printf '  %-8s' "$1"
    for column in 1 2 3; do
        printf '%8s' "$(cut -d ' ' -f $column <<<"$runs" | median)"
    done
    echo
}

bench_locks() {
    echo "  ns a pair: mutex with one thread, with two, read lock"
    time_locks alone ""
    time_locks tenure "$record"
    time_locks --locks "${record% --} --locks"
}

bench_pauses() {
    local i record=$record
    for ((i = 0; i < 3000; i++)); do
        cp -f "$bin/relay.so" "$scratch/relay$i.so"
    done
    echo "  the longest pause of a program with one thread, in ms"
    echo "  by itself: $($record "$bin/pauses" 10 0)"
    echo "  with 3,000 libraries: $($record "$bin/pauses" 10 0 "$scratch"/relay*.so)"
    echo "  with a heap of 4 GB: $($record "$bin/pauses" 10 4000)"
    record="${record% --} --background always --"
    echo "  the same two with --background always: $($record "$bin/pauses" 10 0 "$scratch"/relay*.so)," \
        "$($record "$bin/pauses" 10 4000)"
}

bench_sweep() {
    "$bin/sweep"
}

bench_search() {
    local heap
    for heap in "malloc 102" "malloc 1024" "boehm 102" "boehm 1024"; do
        sh -c "$record $bin/search $heap"
    done
}
