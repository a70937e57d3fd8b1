#!/bin/sh
# Usage: launch.sh COUNT PROGRAM ARGUMENTS...
# Runs an MPI program as COUNT processes on this machine alone, or with 0 without a launcher.
set -eu
count=$1
shift

# For Open MPI: there may be more processes than cores, the user may be root, and nothing goes
# further than shared memory and loopback.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy="${OMPI_MCA_hwloc_base_binding_policy:-none}"
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
export OMPI_MCA_pml=ob1 OMPI_MCA_btl="${OMPI_MCA_btl:-self,vader}" OMPI_MCA_ess_singleton_isolated=1
export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo
# For MPICH over UCX.
export UCX_TLS=self,sm

if [ "$count" -eq 0 ]; then
  exec timeout -k 5 200 "$@"
fi
exec timeout -k 5 200 "${MPIEXEC:-mpirun}" -n "$count" "$@" </dev/null
