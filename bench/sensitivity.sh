# shellcheck shell=bash disable=SC2154 # scripts/bench sets the variables
# The smallest leaks that 20 s of the production form find.

report_of_last_run() {
    "$tenure" report "$scratch/recording" --json | jq '.processes | max_by(.duration_s)'
    rm -rf "$scratch/recording"
}

# Usage: leak_beside NAME KILOBYTES COMMAND...   A size counts as found if all larger ones are too.
leak_beside() {
    local round
    for ((round = 0; round < ${ROUNDS:-3}; round++)); do
        $record env LEAK_KB="$2" LD_PRELOAD="$bin/leaks.so" "${@:3}" >/dev/null
        report_of_last_run | jq -r --argjson kb "$2" '
            [.sites[] | select(.verdict == "growing").site] as $found
            | [([range(9) | pow(2; .) | select("leak_times_\(.)" | IN($found[]) | not)] | max // 0.5) * 2000 * $kb,
               .smallest_visible_leak_bytes, .smallest_visible_leak_at_busy_site_bytes // .smallest_visible_leak_bytes,
               ([.sites[].allocated_bytes] | add) / .duration_s] | map(. / 1e6) | @tsv'
    done >"$scratch/rounds"
    printf '  %-8s' "$1"
    for round in 1 2 3 4; do
        printf '%12.1f' "$(cut -f $round "$scratch/rounds" | median)"
    done
    echo
}

bench_sensitivity() {
    echo "  MB             found      stated     if busy    a second"
    leak_beside churn 2500 "$bin/churn" 1 100000000000
    leak_beside lua 200 lua5.4 "$workloads/trees.lua" 1000000
    PYTHONMALLOC=malloc TENURE_OPTIONS=$TENURE_OPTIONS,no-python leak_beside python 1500 /usr/bin/python3 "$workloads/records.py" 1000000
}

# The same site allocates 8 GB/s, and leaks one object in so many.
bench_rare_leak() {
    local period round found
    for period in 500 1000 2000; do
        found=0
        for ((round = 0; round < ${ROUNDS:-3}; round++)); do
            $record "$bin/rare_leak" $period
            report_of_last_run | jq -e '.conclusion == "growing"' >/dev/null && found=$((found + 1))
        done
        echo "  one in $period: found in $found of $round"
    done
}

# jemalloc's profiler samples evenly, so its cost at each interval gives its price for a sensitivity.
bench_even_sampling() {
    local command profiled="exec env LD_PRELOAD=libjemalloc.so.2 MALLOC_CONF=prof:true,lg_prof_sample"
    for command in "$bin/churn 1 200000000" "lua5.4 $workloads/trees.lua 1500"; do
        echo "  $command"
        compare 0 jemalloc "exec env LD_PRELOAD=libjemalloc.so.2 $command" \
            tenure "exec env LD_PRELOAD=libjemalloc.so.2 $record $command" \
            64k "$profiled:16 $command" 512k "$profiled:19 $command" 4M "$profiled:22 $command"
    done
}
