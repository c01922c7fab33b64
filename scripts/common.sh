# shellcheck shell=bash
# What the scripts share: the Debian packages that they need, and Bazel.

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

"$project/bazel/check_platform.sh" || exit

build_packages=(gcc g++ binutils libc6-dev pkgconf libunwind-dev uthash-dev
    libxxhash-dev libdw-dev libiberty-dev libjansson-dev libgc-dev liblua5.4-dev libprotobuf-c-dev
    protobuf-c-compiler zlib1g-dev liblzma-dev libzstd-dev python3)
command -v bazel >/dev/null || build_packages+=(bazel-bootstrap)
# shellcheck disable=SC2034 # for the scripts that source this
test_packages=("${build_packages[@]}" libcmocka-dev libjemalloc-dev lua5.4 jq xz-utils
    libdebuginfod1 libtcmalloc-minimal4 libmimalloc-dev python3-dev)
# shellcheck disable=SC2034
lint_packages=(clang-format clang-tidy shellcheck mypy)

die() {
    echo "$*" >&2
    exit 1
}

as_root() {
    if [[ $EUID -eq 0 ]]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "That takes root, and there is no sudo. Have root do it, then run this again."
    fi
}

# Usage: output_folder OPTION "$@"
# For a script whose one option names a folder to fill: makes it, and leaves it in $folder.
output_folder() {
    local option=$1 usage="Usage: scripts/${0##*/} $1 DIR"
    shift
    case "$#:${1:-}" in
        "2:$option") folder=$2 ;;
        "1:$option="*) folder=${1#*=} ;;
        1:--help | 1:-h) echo "$usage" && exit 0 ;;
        *) folder= ;;
    esac
    if [[ -z $folder ]]; then
        echo "$usage" >&2
        exit 2
    fi
    if [[ $folder/ == \~/* ]]; then # the shell leaves the tilde of --prefix=~/tenure alone
        folder=$HOME${folder:1}
    fi
    mkdir -p -- "$folder" || exit
    [[ -w $folder ]] || die "Cannot write to $folder: choose another folder, or run this with sudo."
    folder=$(realpath -s -- "$folder")
}

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

has_apt_for() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get. Going on, but this needs what Debian calls: $*" >&2
        return 1
    fi
}

# Installs those of the packages that are missing. None that the scripts name starts a service.
need_packages() {
    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    if [[ ${#missing[@]} -eq 0 ]] || ! has_apt_for "${missing[@]}"; then
        return 0
    fi
    echo "Installing: ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# For packages that would start a service: only unpacks their files, where the tests look for them.
unpacked=/usr/local/lib/tenure-tests

need_files_of() {
    local package folder missing=()
    for package; do
        [[ -e $unpacked/usr/share/doc/$package ]] || missing+=("$package")
    done
    if [[ ${#missing[@]} -eq 0 ]] || ! has_apt_for "${missing[@]}"; then
        return 0
    fi
    echo "Unpacking into $unpacked, without their services: ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    folder=$(mktemp -d)
    (cd "$folder" && apt-get download -qq "${missing[@]}" >&2)
    for package in "$folder"/*.deb; do
        as_root dpkg-deb --extract "$package" "$unpacked"
    done
    rm -r "$folder"
}

project_bazel() {
    (cd "$project" && bazel "$@")
}

# Bazel's server would outlive the script.
stop_bazel() {
    project_bazel shutdown >/dev/null 2>&1 || true
}

build() {
    project_bazel build --ui_event_filters=-info --show_result=0 "$@" >&2
}

# The programs in tests/hosts/, on one line.
host_names() {
    basename -a "$project"/tests/hosts/*.c* | sed -n '/_test\.c$/!s/\..*//p' | xargs
}
