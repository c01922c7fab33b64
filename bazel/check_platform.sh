#!/bin/sh
# Fails, with one line, on a platform that tenure does not support.

system=$(uname -s)
processor=$(uname -m)
libc=$(getconf GNU_LIBC_VERSION 2>/dev/null) || libc="another C library"
if [ "$(getconf LONG_BIT 2>/dev/null)" = 32 ]; then
    processor="32-bit $processor"
fi

case "$system $processor $libc" in
    *"glibc 2."[0-9] | *"glibc 2.1"[0-9] | *"glibc 2.2"[0-7]) ;;
    "Linux x86_64 glibc "* | "Linux aarch64 glibc "*) exit 0 ;;
esac
echo "tenure needs Linux on x86-64 or aarch64, with glibc 2.28 or later; this is $system on $processor with $libc" >&2
exit 1
