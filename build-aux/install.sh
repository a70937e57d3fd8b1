#!/bin/sh
# Usage: install.sh install|uninstall
# `make install` and `make uninstall` run this in the build folder, with their settings in the
# environment. One list of files serves both, so that they cannot drift apart.
# shellcheck disable=SC2154 # The Makefile sets the folders.
set -eu
umask 022
action=$1

# ---- What can be done to one file

# file MODE SOURCE DESTINATION
file() {
  if [ "$action" = install ]; then
    mkdir -p "$DESTDIR${3%/*}"
    install -m "$1" "$2" "$DESTDIR$3"
  else
    remove "$3"
  fi
}

# link TARGET DESTINATION
link() {
  if [ "$action" = install ]; then
    mkdir -p "$DESTDIR${2%/*}" && ln -sfn "$1" "$DESTDIR$2"
  elif [ "$(readlink "$DESTDIR$2")" = "$1" ]; then
    remove "$2"
  fi
}

# Removes a file, and then those folders above it that are empty and named after us.
remove() {
  rm -f "$DESTDIR$1"
  folder=${1%/*}
  while case ${folder#"$prefix"} in */streamclk*) true ;; *) false ;; esac do
    rmdir "$DESTDIR$folder" 2>/dev/null || break
    folder=${folder%/*}
  done
}

# tree SOURCE_FOLDER DESTINATION_FOLDER
tree() {
  (cd "$1" && find . -type f) | while read -r path; do
    file 644 "$1/$path" "$2/${path#./}"
  done
}

# template NAME DESTINATION_FOLDER: installs build-aux/NAME.in with its @settings@ filled in.
template() {
  # A library in the system's folders is found without help.
  if [ "$SYSTEM_WIDE" = yes ]; then rpath=; else rpath="-Wl,-rpath,\${libdir} "; fi
  filled=$(mktemp)
  sed -e "s|@prefix@|$(escaped "$prefix")|; s|@libdir@|$(escaped "$libdir")|" \
    -e "s|@includedir@|$(escaped "$includedir")|; s|@version@|$VERSION|" \
    -e "s|@rpath@ |$rpath|; s|@private_libs@|$RUNTIME_LIBS|" \
    -e "s|@mpi_cflags@|$MPI_CFLAGS|; s|@mpi_libs@|$MPI_LIBS|" "$srcdir/build-aux/$1.in" >"$filled"
  file 644 "$filled" "$2/$1"
  rm -f "$filled"
}

# Escapes a path's blanks for pkg-config, and then the whole for sed.
escaped() {
  printf '%s\n' "$1" | sed 's/ /\\ /g; s/[\\&|]/\\&/g'
}

# system_link FILE FOLDER: links FILE, of libdir, from a folder that is searched by default.
system_link() {
  if [ "$SYSTEM_WIDE" = yes ] && [ "$2" != "$libdir" ]; then
    link "$libdir/$1" "$2/$1" ||
      echo "warning: $2 cannot be changed, so build with pkg-config's flags, or install as root" >&2
  fi
}

# ---- The files

files_for_this_gcc() {
  file 755 "streamclk/$GCC_ID/core.so" "$libdir/streamclk/$GCC_ID/core.so"
  system_link streamclk.so "$GCC_PLUGIN_DIR"
}

files_for_every_gcc() {
  file 755 streamclk.so "$libdir/streamclk.so"
  system_link streamclk.so "$SYSTEM_LIBDIR"
  # The plugin puts the second copy, which has a folder to itself, on the include path.
  tree "$srcdir/runtime/include" "$includedir"
  tree "$srcdir/runtime/include" "$libdir/streamclk/include"

  file 644 libstreamclk.a "$libdir/libstreamclk.a"
  file 755 "$SONAME" "$libdir/$SONAME"
  link "$SONAME" "$libdir/libstreamclk.so"
  if [ "$CROSS_COMPILING" = no ]; then
    system_link "$SONAME" "$SYSTEM_LIBDIR"
  fi

  file 755 streamclk-run "$bindir/streamclk-run"

  template streamclk.pc "$libdir/pkgconfig"
  file 644 "$srcdir/build-aux/streamclkConfig.cmake" "$libdir/cmake/streamclk/streamclkConfig.cmake"
  template streamclkConfigVersion.cmake "$libdir/cmake/streamclk"

  tree "$srcdir/doc" "${docdir%/}"
  file 644 "$srcdir/doc/streamclk.7" "$mandir/man7/streamclk.7"
  file 644 "$srcdir/doc/streamclk-run.1" "$mandir/man1/streamclk-run.1"
  for licence in LICENSE COPYING runtime/LICENSE; do
    file 644 "$srcdir/$licence" "${docdir%/}/licences/$licence"
  done
}

files_for_mpi() {
  file 644 libstreamclk-mpi.a "$libdir/libstreamclk-mpi.a"
  file 755 libstreamclk-mpi.so.0 "$libdir/libstreamclk-mpi.so.0"
  link libstreamclk-mpi.so.0 "$libdir/libstreamclk-mpi.so"
  if [ "$CROSS_COMPILING" = no ]; then
    system_link libstreamclk-mpi.so.0 "$SYSTEM_LIBDIR"
  fi
  template streamclk-mpi.pc "$libdir/pkgconfig"
}

another_gcc_remains() {
  set -- "$DESTDIR$libdir"/streamclk/gcc-*/core.so
  [ -e "$1" ]
}

# A link in place of that loader would hide its builds from their GCCs, and damage its package.
refuse_to_replace_loader() {
  loader=$DESTDIR$SYSTEM_LIBDIR/streamclk.so
  if [ -f "$loader" ] && [ ! -L "$loader" ] &&
    [ "$(realpath "$loader")" != "$(realpath -m "$DESTDIR$libdir/streamclk.so")" ]; then
    echo "error: $loader belongs to another system-wide install, such as a package" >&2
    echo "note: remove that first, add this GCC to the package with 'make deb-addon'," \
      "or install with SYSTEM_WIDE=no" >&2
    exit 1
  fi
}

if [ "$action" = install ] && [ "$SYSTEM_WIDE" = yes ]; then
  refuse_to_replace_loader
fi
files_for_this_gcc
if [ "$action" = uninstall ] && another_gcc_remains; then
  echo "Removed the build for $GCC_ID. The rest stays, as another GCC uses it."
  exit
fi
if [ "$HAVE_MPI" = yes ] || [ "$action" = uninstall ]; then
  files_for_mpi
fi
files_for_every_gcc

if [ "$action" = uninstall ] || [ -n "$DESTDIR" ]; then
  exit
elif [ "$SYSTEM_WIDE" = yes ]; then
  echo "Installed for $GCC_ID. Build with: gcc -O2 -fplugin=streamclk.so file.c -lstreamclk"
else
  echo "Installed for $GCC_ID. Build with:"
  echo "  export PKG_CONFIG_PATH='$libdir/pkgconfig'"
  echo "  gcc -O2 \$(pkg-config --cflags streamclk) file.c \$(pkg-config --libs streamclk)"
fi
