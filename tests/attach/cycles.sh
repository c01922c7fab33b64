# shellcheck shell=bash
# Usage: cycles.sh TARGET COUNT
# Attaches to the target and detaches, so many times, and fails if that changes what it does. What
# tenure says of each attach goes to standard output.
# shellcheck source=tests/attach/driving.sh
source "$(dirname "$0")/driving.sh"

target=$1 count=$2

# The forms take turns. The arguments are a command that checks the process.
cycle() {
    local turn
    for ((turn = 0; turn < count; turn++)); do
        if ((turn % 2 == 0)); then
            tenure attach "$pid" -o recording --no-report 2>&1
            "$@"
            tenure detach "$pid" 2>&1
        else
            tenure attach "$pid" -o recording --for 20ms --locks 2>&1 | sed -n '/^tenure:/p'
        fi
        "$@"
        if is_recorded "$pid" || has_tenure_thread "$pid"; then
            echo "tenure is still in the process" >&2
            exit 1
        fi
        rm -r recording
    done
}

start_server() {
    "$@" >/dev/null &
    pid=$!
    started+=("$pid")
}

redis_counts() {
    redis-benchmark -s socket -n 200 -P 8 -r 1000 set __rand_int__ value >/dev/null
    [[ $(redis-cli -s socket incr counter) == $((++counted)) ]]
}

nginx_serves() {
    curl --silent --show-error --fail --compressed --noproxy '*' --unix-socket socket \
        http://localhost/page | cmp - page
}

python_answers() {
    order "$((++counted))"
    [[ $answer == $((counted * 499500)) ]]
}

counted=0
case $target in
    redis)
        ln -sf "$(command -v redis-check-rdb)" redis-server # one program, as in Debian
        start_server ./redis-server --port 0 --unixsocket socket --save ''
        await redis-cli -s socket ping
        cycle redis_counts
        redis-cli -s socket shutdown
        wait "$pid"
        ;;
    nginx)
        seq 10000 >page
        cat >nginx.conf <<END
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    $(printf '%s_temp_path temporary; ' client_body fastcgi proxy scgi uwsgi)
    gzip on;
    gzip_types text/plain;
    server { listen unix:$PWD/socket; root .; }
}
END
        start_server nginx -p "$PWD" -c nginx.conf -e stderr
        await nginx_serves
        cycle nginx_serves
        kill -QUIT "$pid"
        wait "$pid"
        ;;
    python)
        start /usr/bin/python3 -u "$ROOT/tests/attach/summing.py"
        cycle python_answers
        finish
        ;;
    host:*) # these end by themselves, perhaps in the middle of a detach
        for ((turn = 0; turn < count; turn++)); do
            start env HOST_AWAITS_INPUT=1 "$ROOT/tests/hosts/${target#host:}"
            tenure attach "$pid" -o recording --no-report --rotate 20ms --locks --paths 2>&1
            echo >&7
            sleep "0.0$((RANDOM % 100))"
            tenure detach "$pid" 2>&1 || true
            finish
            [[ $answer == ok ]]
        done
        ;;
    *)
        preloaded=
        [[ $target != *:jemalloc ]] || preloaded=libjemalloc.so.2
        start env LD_PRELOAD=$preloaded patient "${target%:*}"
        cycle true
        finish
        [[ $answer == ok ]]
        ;;
esac
