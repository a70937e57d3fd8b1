#!/bin/sh
# Usage: make-deb.sh VERSION OUTPUT_FOLDER
# Packs the build in the current folder for Debian or Ubuntu. A plugin works only in the GCC that it
# was built for, so the package depends on that very version.
set -eu
umask 022
version=$1

fail() {
  echo "make deb: $1" >&2
  exit 1
}

command -v dpkg-shlibdeps >/dev/null || fail "dpkg-shlibdeps is missing: install dpkg-dev"
gcc_package=$(dpkg -S "$($CC -print-libgcc-file-name)" 2>/dev/null) ||
  fail "$CC is not from a Debian package, so nothing can depend on it"
gcc_version=$(dpkg-query -W -f '${Version}' "${gcc_package%: *}")
architecture=$(dpkg --print-architecture)
libdir=/usr/lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/streamclk
$MAKE -s install DESTDIR="$root" prefix=/usr libdir="$libdir"
find "$root" -type f \( -name '*.so*' -o -name streamclk-run \) -exec strip --strip-unneeded {} +

mkdir "$root/DEBIAN"
touch "$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 "$root$libdir"/streamclk/*/core.so \
  "$root$libdir"/libstreamclk.so.* "$root"/usr/bin/*)
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
cat >"$root/DEBIAN/control" <<END
Package: streamclk
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
Section: devel
Priority: optional
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: gcc-$($CC -dumpversion) (= $gcc_version), ${libraries#*=}
Description: GCC plugin for stream kernels, clocked networks and marked loops
 Adds stream kernels and multirate networks to C, and rebuilds them and marked
 loop nests as tiled vector code that gives the same bits.
END
dpkg-deb --root-owner-group --build "$root" "$2/streamclk_${version}_$architecture.deb"
