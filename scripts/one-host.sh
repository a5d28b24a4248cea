# shellcheck shell=bash
# Sourced by scripts that start ranks on this machine alone: keeps MPI off the network, and lets it
# run as root, as in a container.
source scripts/environment.sh
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_btl=${OMPI_MCA_btl:-self,vader}
export UCX_TLS=${UCX_TLS:-self,sm} HYDRA_IFACE=${HYDRA_IFACE:-lo}
# Open MPI 5 refuses to start with these.
if [[ $(mpirun --version 2>&1) == *" 4."* && -z ${SLURM_JOB_ID:-} ]]; then
  export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm=isolated
fi
