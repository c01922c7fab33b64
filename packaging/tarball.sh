#!/usr/bin/env bash
# Usage: tarball.sh ARCHIVE DIR
# Makes the .tar.gz in DIR from the archive of the installed files, //:dist.tar.
set -euo pipefail
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/files"
tar -xf "$1" -C "$work/files" --touch --no-same-owner
name=$("$work/files/bin/tenure" --version | tr ' ' -)-linux-x86_64
mv "$work/files" "$work/$name"
tar -cz -C "$work" --sort=name --owner=0 --group=0 "$name" >"$2/$name.tar.gz"
echo "$2/$name.tar.gz"
