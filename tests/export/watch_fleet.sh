#!/usr/bin/env bash
# Runs a leaking and a healthy server, node_exporter and Prometheus in the current folder. Prints
# "COMMAND SITE" for each alert that has fired, once the leak's has and has then cleared.
# Usage: watch_fleet.sh TENURE SERVER RULES
set -euo pipefail
tenure=$1 server=$2 rules=$3

stop_all() {
    local job
    for job in $(jobs -p); do
        kill -KILL "$job" || true
    done
    wait
}
trap 'stop_all 2>/dev/null' EXIT
trap 'exit 1' TERM INT

# The deadline only keeps a failure from hanging.
wait_for() {
    until "$@"; do
        if ((SECONDS > 120)); then
            echo "Gave up waiting for: $*" >&2
            tail ./*.log textfiles/* >&2
            exit 1
        fi
        sleep 0.2
    done
}

# The kernel picks the port, and the log names it.
address_in() {
    grep -soP 'msg="Listening on" address=\K127.0.0.1:\d+' "$1"
}

query() {
    promtool query instant "http://$prometheus" "$1" 2>>query.log
}

# Does the timer's work, too.
holds() {
    local name
    for name in leaking healthy; do
        "$tenure" export "$name" --format prometheus -o "textfiles/$name.prom" 2>>export.log || true
    done
    [[ $(query "$1") == *'=>'* ]]
}

record() {
    cp "$server" "$1_server"
    "$tenure" run --no-report -o "$1" --seed 1 --interval 16k --rotate 200ms -- "./$1_server" "$1" &
}

mkdir textfiles
record healthy
record leaking
leaking_pid=$!

prometheus-node-exporter --web.listen-address=127.0.0.1:0 --collector.disable-defaults \
    --collector.textfile --collector.textfile.directory=textfiles 2>exporter.log &
exporter=$(wait_for address_in exporter.log)

# alerts_test.yml covers the time for which an alert is pending.
sed 's/^\( *for:\).*/\1 1s/' "$rules" >rules.yml
cat >prometheus.yml <<END
global: {scrape_interval: 500ms, evaluation_interval: 500ms}
rule_files: [rules.yml]
scrape_configs: [{job_name: node, static_configs: [{targets: ["$exporter"]}]}]
END
prometheus --web.listen-address=127.0.0.1:0 --config.file=prometheus.yml \
    --storage.tsdb.path=data 2>prometheus.log &
prometheus=$(wait_for address_in prometheus.log)

wait_for holds 'ALERTS{alertstate="firing", command="leaking_server"}'
wait_for holds 'tenure_site_verdicts{command="healthy_server", site="cache_page", verdict="steady"} > 0'
wait_for holds 'max_over_time(node_textfile_scrape_error[1h]) == 0'
kill -KILL "$leaking_pid"
wait "$leaking_pid" 2>/dev/null || true
wait_for holds 'absent(ALERTS) and on () tenure_processes{command="leaking_server", state="ended"}'
query 'count by (command, site) (count_over_time(ALERTS{alertstate="firing"}[1h]))' |
    sed 's/.*command="\([^"]*\)", site="\([^"]*\)".*/\1 \2/'
