# shellcheck shell=bash
# What the checks of other systems share: minimal Debian trees, and running commands in them.
# The trees are made in a temporary folder, or in $TREES, where they are kept for the next run.
# $DEBIAN_MIRROR replaces debootstrap's default.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

work=$(mktemp -d -t tenure-trees.XXXXXX)
trees=${TREES:-$work/originals}
trap 'as_root rm -rf --one-file-system "$work"; stop_bazel' EXIT

# Usage: make_tree SUITE
make_tree() {
    need_packages debootstrap
    if [[ ! -e $trees/$1/etc/debian_version ]]; then
        as_root debootstrap --variant=minbase "$1" "$trees/$1" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} >/dev/null
    fi
}

# Usage: copy_tree SUITE NAME   Makes $work/NAME, which may be changed, and in which apt works.
copy_tree() {
    make_tree "$1"
    as_root cp -a "$trees/$1" "$work/$2"
    as_root cp /etc/hosts /etc/resolv.conf "$work/$2/etc"
    in_tree "$2" sh -c 'echo "Dpkg::Use-Pty false;" >/etc/apt/apt.conf.d/no-pty' # there is no /dev/pts
}

# Usage: in_tree NAME PROGRAM [ARGUMENT]...
# In namespaces of its own, so that no mount and no process outlives the command. The first
# process is a shell because it reaps orphans: Bazel waits a minute for a server that nobody reaps.
in_tree() {
    as_root unshare --mount --pid --fork --kill-child --root="$work/$1" --mount-proc \
        env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin sh -c '"$@"; exit' init "${@:2}"
}

# Usage: finds_the_leak COMMAND...   It must print the report on examples/leaky_server.c.
finds_the_leak() {
    local output
    output=$("$@" 2>&1) || die "$output"
    echo "$output"
    output=$(grep -A2 '^GROWING' <<<"$output") || true
    [[ $output == *' open_session  leaky_server.c:'* ]] || die "The leak was missed."
    [[ $output == *'held by sessions'* ]] || die "Its holder was missed."
}
