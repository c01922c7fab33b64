#!/usr/bin/env bash
# Usage: describe.sh PREFIX DIR
# Writes the binary interface of the libraries under PREFIX into DIR, as far as the headers show it.
set -euo pipefail
export LC_ALL=C
here=$(dirname "$0")

for library in "$1"/lib/*.so.0; do
    abidw --headers-dir "$1/include" --drop-private-types --exported-interfaces-only \
        --suppressions "$here/not_ours.abignore" --drop-undefined-syms --no-elf-needed \
        --no-corpus-path --no-comp-dir-path --no-show-locs --no-parameter-names \
        --no-write-default-sizes --type-id-style hash \
        --out-file "$2/$(basename "$library" .so.0).abi" "$library"
done

# abidw sees neither an enum that no signature names, nor what the inline functions have built in.
object=$(mktemp)
trap 'rm -f "$object"' EXIT
compile=(gcc -I"$1/include" -x c /dev/null)
for header in "$1"/include/*.h; do
    compile+=(-include "$header")
done
"${compile[@]}" -g -fno-eliminate-unused-debug-types -c -o "$object"
{
    readelf --debug-dump=info "$object" |
        awk '/DW_AT_name/ {name = $NF} /DW_AT_const_value/ && name ~ /^TENURE_/ {print name, $NF}'
    "${compile[@]}" -dM -E | sed -n 's/^#define \(TENURE_FILTER_\)/\1/p'
} | sort >"$2/constants.txt"
