#!/usr/bin/env bash
# Usage: build.sh ARCHIVE DIR
# Makes the .deb in DIR from the archive of the installed files, //:dist.tar.
set -euo pipefail
umask 022
here=$(realpath "$(dirname "$0")")
archive=$(realpath "$1")
output=$(realpath "$2")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
root=debian/tenure usr=debian/tenure/usr
mkdir -p $usr $root/DEBIAN
tar -xf "$archive" -C $usr --touch --no-same-owner
version=$($usr/bin/tenure --version | cut -d' ' -f2)

# Usage: move FILE... DIR
move() {
    mkdir -p "${@: -1}"
    mv "$@"
}

follow_debian_s_layout() {
    # shellcheck disable=SC2016 # pkg-config's variable
    sed -i -e 's|^prefix=.*|prefix=/usr|' -e 's| -Wl,-rpath,${libdir}||' $usr/lib/pkgconfig/*.pc
    move $usr/lib/pkgconfig "$usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)"
    move $usr/share/zsh/site-functions/_tenure $usr/share/zsh/vendor-completions
    rmdir $usr/share/zsh/site-functions

    # Nothing links to it, so it has no version, and is not to lie among the libraries that do.
    move $usr/lib/libtenure_preload.so $usr/lib/tenure
    ln -s tenure/libtenure_preload.so $usr/lib

    rm $usr/share/doc/tenure/LICENSE
    gzip -9n $usr/share/man/*/*
    gzip -9n <debian/changelog >$usr/share/doc/tenure/changelog.gz
    install -D -m 644 "$here/lintian-overrides" $usr/share/lintian/overrides/tenure
}

write_control_files() {
    local library
    for library in "$usr"/lib/*.so.0; do
        echo "$(basename "$library" .so.0) 0 tenure (>= $version)"
    done >$root/DEBIAN/shlibs
    echo 'activate-noawait ldconfig' >$root/DEBIAN/triggers
    (cd $root && find usr -type f | sort | xargs md5sum) >$root/DEBIAN/md5sums
    dpkg-shlibdeps --warnings=0 -xtenure "${binaries[@]}"
    dpkg-gencontrol -P$root
}

cp "$here/control" debian
cat >debian/changelog <<END
tenure ($version) unstable; urgency=medium

  * Version $version.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R)
END
follow_debian_s_layout
mapfile -t binaries < <(find $usr/bin $usr/lib -type f \( -name tenure -o -name '*.so*' \))
strip --strip-unneeded --remove-section=.comment "${binaries[@]}"
strip --strip-debug --remove-section=.comment --enable-deterministic-archives $usr/lib/*.a
write_control_files
dpkg-deb --root-owner-group --build $root "$output" >/dev/null
echo "$output/tenure_${version}_$(dpkg --print-architecture).deb"
