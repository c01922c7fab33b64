# shellcheck shell=bash
# What the checks of aarch64 share: Debian's arm64 packages, unpacked, and a build against them.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

cross=$unpacked/aarch64

# Usage: unpack_arm64 FOLDER PACKAGE...   With all that they depend on, unless FOLDER has them.
# apt works on lists of its own, so the system does not learn of another architecture.
unpack_arm64() {
    local folder=$1 state package link
    shift
    [[ $(cat "$folder/packages" 2>/dev/null) != "$*" ]] || return 0
    echo "Unpacking into $folder, for arm64: $*" >&2
    state=$(mktemp -d)
    mkdir -p "$state"/{lists,archives}/partial "$state"/root/usr/{bin,lib,sbin}
    ln -s usr/{bin,lib,sbin} "$state/root"
    local options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::Cache=$state"
        -o "Dir::State::Lists=$state/lists" -o Dir::State::Status=/dev/null -o Debug::NoLocking=true
        -o APT::Sandbox::User=root)
    apt-get "${options[@]}" update >&2
    apt-get "${options[@]}" install --download-only --no-install-recommends "$@" >&2
    for package in "$state"/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$state/root"
    done
    find "$state/root" -lname '/*' | while read -r link; do
        ln -sfnr "$state/root$(readlink "$link")" "$link"
    done
    echo "$*" >"$state/root/packages"
    as_root rm -rf "$folder"
    as_root mkdir -p "${folder%/*}"
    as_root cp -a "$state/root" "$folder"
    rm -rf "$state"
}

prepare_cross_compiler() {
    local libraries
    need_packages "${build_packages[@]}" g++-aarch64-linux-gnu
    mapfile -t libraries < <(printf '%s\n' "${test_packages[@]}" | grep -e '-dev$' | grep -v mimalloc)
    unpack_arm64 "$cross/sysroot" "${libraries[@]}"
    printf '#!/bin/sh\nexec aarch64-linux-gnu-gcc --sysroot=%s -mbranch-protection=standard "$@"\n' \
        "$cross/sysroot" | as_root install -D /dev/stdin "$cross/bin/gcc"
}

# Usage: cross_bazel COMMAND [ARGUMENT]...
cross_bazel() {
    project_bazel "$1" --repo_env=CC="$cross/bin/gcc" --platform_suffix=aarch64 --symlink_prefix=/ \
        --ui_event_filters=-info "${@:2}"
}
