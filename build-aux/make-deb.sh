#!/bin/sh
# Usage: make-deb.sh deb|deb-addon VERSION OUTPUT_FOLDER
# Packs the build in the current folder for Debian or Ubuntu. A plugin works only in the GCC that it
# was built for, so the package depends on that very version. An add-on holds only the build for one
# more GCC, and takes the rest from the whole package.
set -eu
umask 022
kind=$1
version=$2
output=$3

fail() {
  echo "make $kind: $1" >&2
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
gcc=gcc-$($CC -dumpversion)
if [ "$kind" = deb ]; then
  package=streamclk
  needs=
  relations="Conflicts: streamclk-$gcc"
else
  package=streamclk-$gcc
  needs="streamclk (= $version), "
  relations="Enhances: $gcc"
  find "$root" ! -type d ! -name core.so ! -path "$root$GCC_PLUGIN_DIR/*" -delete
  find "$root" -type d -empty -delete
fi
find "$root" -type f \( -name '*.so*' -o -name streamclk-run \) -exec strip --strip-unneeded {} +

mkdir "$root/DEBIAN"
touch "$work/debian/control"
libraries=$(cd "$work" && find "$root" -type f \
  \( -name core.so -o -name 'libstreamclk.so.*' -o -name streamclk-run \) \
  -exec dpkg-shlibdeps -O --warnings=0 {} +)
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
cat >"$root/DEBIAN/control" <<END
Package: $package
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@localhost}>
Section: devel
Priority: optional
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: $needs$gcc (= $gcc_version), ${libraries#*=}
$relations
Description: GCC plugin for stream kernels, clocked networks and marked loops
 Adds stream kernels and multirate networks to C, and rebuilds them and marked
 loop nests as tiled vector code that gives the same bits.
END
dpkg-deb --root-owner-group --build "$root" "$output/${package}_${version}_$architecture.deb"
