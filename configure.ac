dnl Run `autoconf` after editing this file, and commit the new `configure` with it.
AC_PREREQ([2.69])
AC_INIT([streamclk], [0.1.0])
AC_CONFIG_SRCDIR([plugin/plugin.cc])

dnl SCLK_MISSING(WHAT, DEBIAN PACKAGE, FEDORA PACKAGE): notes something to install. All of
dnl them are reported together, so that one round of installing is enough.
AC_DEFUN([SCLK_MISSING], [missing="$missing
  $1: install $2 (Debian, Ubuntu) or $3 (Fedora)"])

AC_DEFUN([SCLK_STOP_IF_MISSING],
  [AS_IF([test -n "$missing"], [AC_MSG_ERROR([some things are missing:$missing])])])

dnl ---- The GCC that will load the plugin. It also compiles the runtime.

AC_PROG_CC([gcc])
AC_MSG_CHECKING([which GCC the plugin is for])
AC_COMPILE_IFELSE(
  [AC_LANG_SOURCE([[#if defined __clang__ || __GNUC__ < 11
                    #error unsupported
                    #endif]])],
  [GCC_VERSION=`$CC -dumpfullversion`],
  [AC_MSG_RESULT([none])
   AC_MSG_ERROR([$CC is not GCC 11 or later; name one, as in: ./configure CC=gcc-12])])
gcc_major=${GCC_VERSION%%.*}
dnl The loader derives the same name from what the running GCC says about itself.
gcc_target=`LC_ALL=C $CC -v 2>&1 | sed -n 's/^Configured with:.* --target=\([[^ ]]*\).*/-\1/p'`
AC_SUBST([GCC_ID], [gcc-$GCC_VERSION$gcc_target])
AC_SUBST([GCC_VERSION])
AC_SUBST([GCC_PLUGIN_DIR], [`$CC -print-file-name=plugin`])
AC_MSG_RESULT([$GCC_ID])

AC_ARG_VAR([AR], [archiver])
AC_CHECK_TOOL([AR], [ar], [ar])

dnl ---- The compilers that build the plugin, which runs on this machine.

AC_ARG_VAR([PLUGIN_CC], [C compiler for the plugin itself (default: CC, or gcc with --host)])
AS_IF([test "$cross_compiling" = yes],
  [: ${PLUGIN_CC=gcc} ${CXX=g++}],
  [: ${PLUGIN_CC=$CC}
   dnl The g++ beside CC matches the C++ ABI that its cc1 was built with.
   sibling=`echo "$CC" | sed 's/gcc\([[^/]]*\)$/g++\1/'`
   AS_IF([test "$sibling" != "$CC" && $sibling --version >/dev/null 2>&1], [: ${CXX=$sibling}])
   : ${CXX=g++}])
AS_IF([$CXX --version >/dev/null 2>&1], [],
  [SCLK_MISSING([a C++ compiler ($CXX)], [g++], [gcc-c++])])
AS_IF([test -f "$GCC_PLUGIN_DIR/include/gcc-plugin.h"], [],
  [SCLK_MISSING([GCC's plugin headers], [gcc-$gcc_major-plugin-dev], [gcc-plugin-devel])])
AS_IF([$CXX --version >/dev/null 2>&1], [], [SCLK_STOP_IF_MISSING])
AC_PROG_CXX

AC_SUBST([CROSS_COMPILING], [$cross_compiling])

dnl `-fplugin=streamclk.so` is looked for in the dynamic linker's built-in folders alone, and the
dnl folder of the C library is always one of those.
libc=`$PLUGIN_CC -print-file-name=libc.so.6`
SYSTEM_LIBDIR=`AS_DIRNAME(["$libc"])`
SYSTEM_LIBDIR=`cd "$SYSTEM_LIBDIR" && pwd -P`
AS_CASE([$SYSTEM_LIBDIR], [/usr/lib* | /lib*], [], [SYSTEM_LIBDIR=/usr/lib])
AC_SUBST([SYSTEM_LIBDIR])

dnl A GCC outside /usr (from conda, say) keeps the isl and GMP that suit it under its own prefix.
gcc_prefix=`$CC -print-libgcc-file-name | sed 's|/lib[[^/]]*/gcc.*||'`
gcc_prefix=`cd "$gcc_prefix" 2>/dev/null && pwd -P`
AC_ARG_WITH([isl], [AS_HELP_STRING([--with-isl=PREFIX], [where isl and GMP are installed])], [],
  [AS_IF([test "$gcc_prefix" != /usr && test -f "$gcc_prefix/include/isl/ctx.h"],
     [with_isl=$gcc_prefix])])
AS_CASE([$with_isl], [/*],
  [ISL_CPPFLAGS="-isystem $with_isl/include"
   ISL_LIBS="-L$with_isl/lib -Wl,-rpath,$with_isl/lib -lisl"],
  [ISL_LIBS=-lisl])
dnl Its headers also mention MPC's types, for which the system's header will do.
AS_IF([test "$gcc_prefix" != /usr], [ISL_CPPFLAGS="$ISL_CPPFLAGS -idirafter /usr/include"])
AC_SUBST([ISL_CPPFLAGS])
AC_SUBST([ISL_LIBS])

AC_LANG_PUSH([C++])
saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $ISL_CPPFLAGS"
AC_CHECK_HEADER([gmp.h], [], [SCLK_MISSING([GMP], [libgmp-dev], [gmp-devel])], [ ])
AC_CHECK_HEADER([mpc.h], [], [SCLK_MISSING([MPC], [libmpc-dev], [libmpc-devel])], [ ])
LIBS="$ISL_LIBS $LIBS"
AC_MSG_CHECKING([for isl])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <isl/schedule.h>]], [[isl_schedule_free(0);]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   SCLK_MISSING([isl], [libisl-dev], [isl-devel])])
CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
AC_LANG_POP([C++])

dnl ---- What the runtime needs on the target.

dnl A cross or conda GCC sees none of the system's libraries, so it may go without.
AC_CHECK_HEADER([ffi.h], [FFI_LIBS=-lffi],
  [AS_IF([test "$cross_compiling" = yes || test "$gcc_prefix" != /usr],
     [AC_MSG_WARN([$CC has no libffi, so the runtime is built without it])],
     [SCLK_MISSING([libffi], [libffi-dev], [libffi-devel])])], [ ])
AC_SUBST([FFI_LIBS])

SCLK_STOP_IF_MISSING

dnl ---- MPI, which only the library for shared streams needs.

AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi=PACKAGE],
  [the pkg-config package of the MPI for shared streams, or no (default: any that is found)])])
AC_ARG_VAR([MPI_CFLAGS], [compiler options for MPI, in place of pkg-config's])
AC_ARG_VAR([MPI_LIBS], [linker options for MPI, in place of pkg-config's])
AC_ARG_VAR([MPIEXEC], [the launcher of that MPI, for the tests])
AS_CASE([$with_mpi], [no], [mpi_packages=], [yes | ''], [mpi_packages='mpi-c mpi ompi-c mpich'],
  [mpi_packages=$with_mpi])
for package in $mpi_packages; do
  AS_IF([test -z "$MPI_LIBS" && pkg-config --exists "$package" 2>/dev/null],
    [MPI_CFLAGS=`pkg-config --cflags "$package"` MPI_LIBS=`pkg-config --libs "$package"`])
done
AC_MSG_CHECKING([for MPI-3])
saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $MPI_CFLAGS"
HAVE_MPI=no
dnl A GCC with a sysroot of its own cannot see the libraries that MPI needs, but its programs can.
for leniency in '' ' -Wl,--allow-shlib-undefined'; do
  AS_IF([test "$with_mpi" = no], [break])
  LIBS="$MPI_LIBS$leniency $saved_LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[MPI_Win_sync(MPI_WIN_NULL);]])],
    [HAVE_MPI=yes MPI_LIBS=$MPI_LIBS$leniency
     break])
done
CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
AC_MSG_RESULT([$HAVE_MPI])
AS_CASE([$HAVE_MPI,$with_mpi], [yes,* | no,no], [],
  [no,], [AC_MSG_NOTICE([shared streams are left out; for them, install libopenmpi-dev and openmpi-bin])],
  [AC_MSG_ERROR([MPI is missing: install libopenmpi-dev and openmpi-bin (Debian, Ubuntu) or openmpi-devel (Fedora)])])
AC_SUBST([HAVE_MPI])
AC_CHECK_PROGS([MPIEXEC], [mpirun mpiexec])

dnl ---- Options.

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_CHECK_PROG([RUNTEST], [runtest], [runtest])
AS_IF([test -z "$RUNTEST"], [AC_MSG_WARN([`make check' needs DejaGnu: install dejagnu])])

AC_ARG_VAR([EMULATOR], [what runs the tests of a cross compiler (default: qemu-user, if found)])
AS_IF([test "$cross_compiling" = yes && test -z "$EMULATOR"],
  [AC_CHECK_PROGS([QEMU], ["qemu-${host_alias%%-*}"])
   target_libc=`$CC -print-file-name=libc.so.6`
   AS_IF([test -n "$QEMU" && test -f "$target_libc"],
     [EMULATOR="$QEMU -L `cd "${target_libc%/*}/.." && pwd -P`"],
     [AC_MSG_WARN([`make check' needs an emulator: install qemu-user, or set EMULATOR])])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
