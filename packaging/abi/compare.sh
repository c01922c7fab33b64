#!/usr/bin/env bash
# Usage: compare.sh OLD NEW
# Of two folders from describe.sh: fails, and says why, if NEW does more to OLD than add to it.
set -euo pipefail

status=0
for old in "$1"/*.abi; do
    abidiff --no-default-suppression --no-added-syms "$old" "$2/$(basename "$old")" || status=1
done
while read -r constant; do
    if ! grep -qxF "$constant" "$2/constants.txt"; then
        echo "Changed or removed: $constant"
        status=1
    fi
done <"$1/constants.txt"
exit $status
