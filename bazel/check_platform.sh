#!/bin/sh
# Fails, with one line, on a platform that tenure does not support.

system=$(uname -s)
processor=$(uname -m)
libc=$(getconf GNU_LIBC_VERSION 2>/dev/null) || libc="another C library"
if [ "$processor" = x86_64 ] && [ "$(getconf LONG_BIT 2>/dev/null)" = 32 ]; then
    processor="32-bit x86"
fi

case "$system $processor $libc" in
    "Linux x86_64 glibc 2."[0-9] | "Linux x86_64 glibc 2."[12][0-9]) ;;
    "Linux x86_64 glibc 2.3"[0-4]*) ;;
    "Linux x86_64 glibc "*) exit 0 ;;
esac
echo "tenure needs Linux on x86-64 with glibc 2.35 or later; this is $system on $processor with $libc" >&2
exit 1
