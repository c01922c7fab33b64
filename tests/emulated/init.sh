#!/bin/bash
# The first process of the machine that scripts/emulate starts. It sets $GUEST and $NOW.
export PATH=/usr/bin:/usr/sbin
mkdir -p /proc /sys /dev
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
ln -s /proc/self/fd /dev/fd
ln -s /proc/self/fd/0 /dev/stdin
ln -s mawk /usr/bin/awk
ln -s gcc /usr/bin/cc
chmod 755 /
chmod 1777 /tmp
date -s "@$NOW" >/dev/null
cd "$GUEST/project" || exit

failed=0
while read -r test arguments; do
    echo "== $test"
    # shellcheck disable=SC2086 # several arguments
    "$test" $arguments </dev/null 2>&1 | grep --line-buffered -v '^\[ RUN '
    [[ ${PIPESTATUS[0]} -eq 0 ]] || failed=$((failed + 1))
done <../tests

dist/bin/tenure run -o "$GUEST/aarch64" -- ./leaky_server 6 2>/dev/null
for recording in x86 aarch64; do
    echo "== report on $recording"
    dist/bin/tenure report --all "$GUEST/$recording" 2>/dev/null | tee /tmp/report
    grep -A2 '^GROWING' /tmp/report | grep -q 'held by sessions' || failed=$((failed + 1))
done
echo "== page size"
sed -n 's/^KernelPageSize: *\([0-9]*\) kB/\1/p' /proc/self/smaps | head -1 | awk '{ print $1 * 1024 }'
echo "== recording"
tar -cz -C "$GUEST" aarch64 | base64
printf '== end\n%s failed\n' $failed
sleep 1 # for the console to drain
