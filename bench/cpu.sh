# shellcheck shell=bash disable=SC2154 # scripts/bench sets the variables
# CPU time beside the peers. Each function takes a command for sh.

compare() {
    taskset -c "$1" "$bin/compare" "${ROUNDS:-5}" "${@:2}"
}

tenure_group() {
    compare 0 alone "exec $1" control "exec $1" floor "exec env LD_PRELOAD=$bin/floor.so $1" \
        tenure "exec $record $1"
}

# Each peer is compared with its own allocator, which is the row before it.
peer_group() {
    local jemalloc="exec env LD_PRELOAD=libjemalloc.so.2" tcmalloc="exec env LD_PRELOAD=libtcmalloc.so.4"
    compare "$2" jemalloc "$jemalloc $1" profiled "$jemalloc MALLOC_CONF=prof:true $1" \
        tcmalloc "$tcmalloc $1" sampled "$tcmalloc TCMALLOC_SAMPLE_PARAMETER=524288 $1"
}

# One round, since it takes many times as long.
heaptrack_group() {
    ROUNDS=1 compare 0 alone "exec $1" heaptrack "exec heaptrack -o $scratch/heaptrack $1 2>&1"
}

# The second command is the one for heaptrack, if any. PEERS=no leaves the peers out.
beside_peers() {
    if [[ ${PEERS:-} == no ]]; then
        tenure_group "$1"
        return
    fi
    peer_group "$1" 1 >"$scratch/peers" &
    tenure_group "$1"
    wait $!
    cat "$scratch/peers"
    [[ $# -eq 1 ]] || heaptrack_group "$2"
}

embedded() {
    compare 0 alone "exec $1" control "exec $1" tenure "exec $2"
}

bench_lua() {
    beside_peers "lua5.4 $workloads/trees.lua 1500" "lua5.4 $workloads/trees.lua 200"
}

# As a program that calls malloc for every object, since that is all that the peers see.
bench_python() {
    local record="$tenure run --no-report --no-python --"
    local python="/usr/bin/python3 $workloads/records.py"
    PYTHONMALLOC=malloc beside_peers "$python 400" "$python 40"
}

# Ten times as long, since a recording's first seconds have the most samples and chunks.
bench_python_long() {
    local record="$tenure run --no-report --no-python --"
    local python="/usr/bin/python3 $workloads/records.py 4000"
    local floor="exec env LD_PRELOAD=$bin/floor.so $python"
    PYTHONMALLOC=malloc ROUNDS=3 compare 0 floor "$floor" control "$floor" tenure "exec $record $python"
}

# With Python's own objects and lines. $PYTHON names another Python, which may have memray.
bench_cpython() {
    local python=${PYTHON:-/usr/bin/python3} script tracers
    for script in records.py objects.py; do
        echo "$script"
        script=$workloads/$script
        compare 0 alone "exec $python $script 800" control "exec $python $script 800" \
            production "exec $record $python $script 800" \
            reporting "exec $tenure run -- $python $script 800 2>&1"
        [[ ${PEERS:-} != no ]] || continue
        tracers=(tracemalloc "exec $python -X tracemalloc=32 $script 40")
        if "$python" -c 'import memray' 2>/dev/null; then
            tracers+=(memray "exec $python -m memray run -qfo $scratch/memray --trace-python-allocators $script 40")
        fi
        ROUNDS=1 compare 0 alone "exec $python $script 40" "${tracers[@]}"
    done
}

bench_sqlite() {
    local sqlite="sqlite3 :memory: < $workloads/rows.sql"
    beside_peers "$sqlite" "$sqlite"
}

# The compiler proper, without the driver and the assembler. It aborts under heaptrack.
bench_compile() {
    g++ -E "$workloads/compiled.cc" -o "$scratch/compiled.ii"
    beside_peers "$(g++ -print-prog-name=cc1plus) -quiet -O2 -fpreprocessed $scratch/compiled.ii -o /dev/null"
}

bench_churn1() {
    beside_peers "$bin/churn 1 200000000" "$bin/churn 1 10000000"
}

bench_churn2() {
    beside_peers "$bin/churn 2 100000000" "$bin/churn 2 5000000"
}

bench_churn20() {
    tenure_group "$bin/churn 20 10000000"
}

# The floor and the peers do not see the collected heap. Its size is fixed, since the least
# disturbance makes the collector choose another, which changes the time by a fifth.
bench_guile() {
    GC_INITIAL_HEAP_SIZE=5M beside_peers "guile-3.0 --no-auto-compile $workloads/lists.scm"
}

bench_arena() {
    embedded "$bin/arena 1500000" "$bin/recorded_arena 1500000"
}

bench_collector() {
    local collector="bazel-bin/examples/copying_collector 6400000"
    embedded "$collector unrecorded" "$collector"
}

bench_lua_module() {
    local trees="$workloads/trees.lua 1500"
    LUA_CPATH="bazel-bin/dist/lib/lua/5.4/?.so" \
        embedded "lua5.4 $trees" "lua5.4 -e 'require(\"tenure\").start()' $trees"
}
