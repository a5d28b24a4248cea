#!/bin/bash
# Balancing across nodes, each one network: sbatch slurm/balance.sbatch [OPTIONS OF balance]
#SBATCH --job-name=gridcube-balance
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --time=20
#SBATCH --signal=B:USR1@60
# Your site: name its account and partition, and load the modules that you built with.
##SBATCH --account=ACCOUNT
##SBATCH --partition=PARTITION
# module load openmpi
set -euo pipefail
gridcube=${GRIDCUBE:-$(command -v gridcube || echo build/gridcube)}
# LAUNCHER="srun --mpi=pmix" works too.
read -ra launcher <<<"${LAUNCHER:-mpirun}"

(($#)) || set -- --tasks 500 --load 0.8 --homes skewed --policy none,hierarchical,adaptive
# With exec, the warning signal reaches the ranks, and they save the runs that have ended.
exec "${launcher[@]}" "$gridcube" balance --grid hosts --out "balance-$SLURM_JOB_ID.h5" "$@"
