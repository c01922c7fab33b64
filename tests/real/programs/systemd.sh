#!/bin/bash
# Starts a systemd of its own, in namespaces and a cgroup of its own, and has it run check.service.
# It knows only the units in ./units. There, ./root lies over /etc and /usr, ./prefix is /usr/local,
# /run and /var are empty, and /var/out is the current folder.
set -euo pipefail

if [[ $$ -eq 1 ]]; then
    mount -t tmpfs tmpfs /run
    mount -t tmpfs -o mode=755 tmpfs /var
    mkdir -p /var/{out,lib,log} && mkdir -m 1777 /var/tmp && ln -s /run /var/run
    mount --no-canonicalize --bind . /var/out
    for folder in /etc /usr; do
        mount -t overlay -o "ro,lowerdir=/var/out/root$folder:$folder" overlay $folder
    done
    mount --bind /var/out/prefix /usr/local
    mount -t tmpfs tmpfs /tmp
    umount -R /sys/fs/cgroup
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    mount --bind -o ro /proc/sys /proc/sys
    mount -o remount,bind,ro /sys
    exec env -i container=test SYSTEMD_UNIT_PATH=/var/out/units SYSTEMD_GENERATOR_PATH=/nonexistent \
        /lib/systemd/systemd --system --unit=check.service --log-target=null --show-status=no
fi

group=$(findmnt -n -t cgroup2 -o TARGET | head -1)$(sed -n 's/^0:://p' /proc/self/cgroup)/tenure-test-$$
mkdir "$group"
trap 'find "$group" -depth -type d -delete' EXIT
(
    echo $BASHPID >"$group/cgroup.procs"
    exec timeout -s KILL 300 unshare --cgroup --ipc --mount --net --pid --uts --fork --kill-child \
        --mount-proc bash "$0"
)
