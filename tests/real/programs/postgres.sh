# shellcheck shell=bash
# Serves a new cluster: a parallel query, stored code and an error, in three sessions.
set -euo pipefail
# shellcheck source=tests/real/programs/serve.sh
source "$(dirname "$0")/serve.sh"
PATH=/usr/local/lib/tenure-tests/usr/lib/postgresql/15/bin:$PATH
unset PGHOSTADDR PGSERVICE # which would lead to another server
export LC_ALL=C PGHOST=$PWD PGPORT=5432 PGUSER=tester PGDATABASE=postgres

query() {
    psql --no-psqlrc --quiet --tuples-only --set ON_ERROR_STOP=1 --command "$1"
}

[[ -d cluster ]] || initdb --no-sync --auth trust --username "$PGUSER" cluster >/dev/null
start_server postgres -D cluster -k "$PWD" -c listen_addresses= -c fsync=off -c jit=off \
    -c log_min_messages=panic -c dynamic_shared_memory_type=mmap
await query 'select 1'
query 'create table rows as select n, md5(n::text) as name from generate_series(1, 100000) n'
query 'set parallel_setup_cost = 0; set min_parallel_table_scan_size = 0;
       select sum(n), max(name), count(*) from rows'
query 'do $$ begin perform 1 / 0; exception when division_by_zero then drop table rows; end $$'
stop_server TERM
