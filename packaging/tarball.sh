#!/usr/bin/env bash
# Usage: tarball.sh ARCHIVE DIR
# Makes the .tar.gz in DIR from the archive of the installed files, //:dist.tar. It carries the
# system's libraries that those files load, and needs only glibc, of any supported release.
set -euo pipefail
shopt -s inherit_errexit
umask 022
here=$(dirname "$0")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/files carried=$work/files/lib/tenure notices=$work/files/share/doc/tenure/carried
mkdir -p "$carried" "$notices"
tar -xf "$1" -C "$root" --touch --no-same-owner
name=$("$root/bin/tenure" --version | tr ' ' -)-linux-$(uname -m)

binaries() {
    find "$root/bin" "$root/lib" -type f \( -name tenure -o -name '*.so*' \)
}

# Usage: libraries_of FILE...   All that they load, except for glibc's and tenure's own.
libraries_of() {
    ldd "$@" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|tenure.*)\.so/ { print $3 }' | sort -u
}

# Under its usual name, the program that tenure records would get the copy in place of its own.
private_name() {
    echo "tenure-$1"
}

note_licence() {
    local package licence
    package=$(dpkg-query --search "*/$(basename "$(realpath "$1")")" | sed -n '1s/:.*//p')
    cp "/usr/share/doc/$package/copyright" "$notices/$package.copyright"
    for licence in /usr/share/common-licenses/*; do
        if grep -qwF "$licence" "$notices/$package.copyright"; then cp "$licence" "$notices"; fi
    done
    dpkg-query --show --showformat="  $2: $package, from the source package \${source:Package} \${source:Version}\n" \
        "$package:$(dpkg --print-architecture)" >>"$notices/README"
}

# Usage: carry PATH NAME
carry() {
    install -m 644 "$1" "$carried/$2"
    note_licence "$1" "$2"
}

# Usage: link_privately FILE
link_privately() {
    local needed imports
    for needed in $(patchelf --print-needed "$1"); do
        if [[ -e $carried/$(private_name "$needed") ]]; then
            patchelf --replace-needed "$needed" "$(private_name "$needed")" "$1"
        fi
    done
    # The first two were apart from libc until glibc 2.34.
    imports=$(nm -D --undefined-only "$1")
    if [[ $imports == *@GLIBC_2.3[24]* ]]; then
        patchelf --add-needed libpthread.so.0 --add-needed libdl.so.2 "$1"
    fi
    if [[ $imports =~ stat(at)?(64)?@GLIBC_2.33 ]]; then
        patchelf --add-needed libtenure_stat.so "$1"
    fi
    needed=$(patchelf --print-rpath "$1")
    patchelf --set-rpath "${needed:+$needed:}\$ORIGIN/$(realpath --relative-to="${1%/*}" "$carried")" "$1"
}

# shellcheck disable=SC1091
sed "s|@SYSTEM@|$(source /etc/os-release && echo "$PRETTY_NAME")|" "$here/carried.txt" >"$notices/README"
mapfile -t files < <(binaries)

# The recorder asks for this one by dlopen, so it keeps its name.
unwinder=$(cc -print-file-name="libunwind-$(uname -m).so.8")
carry "$unwinder" "${unwinder##*/}"
for library in $(libraries_of "${files[@]}" "$unwinder"); do
    copy=$(private_name "${library##*/}")
    carry "$library" "$copy"
    patchelf --set-soname "$copy" "$carried/$copy"
done
cc -O2 -D_GNU_SOURCE -shared -fPIC -Wl,-soname,libtenure_stat.so \
    "$here/../platform/glibc/tarball/stat_calls.c" -o "$carried/libtenure_stat.so"

mapfile -t files < <(binaries)
for file in "${files[@]}"; do
    link_privately "$file"
done
python3 -B "$here/lower_glibc.py" "${files[@]}"

mv "$root" "$work/$name"
tar -cz -C "$work" --sort=name --owner=0 --group=0 "$name" >"$2/$name.tar.gz"
echo "$2/$name.tar.gz"
