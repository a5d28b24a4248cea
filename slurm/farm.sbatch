#!/bin/bash
# A list of commands, requeued until it is done: sbatch slurm/farm.sbatch commands.txt
#SBATCH --job-name=gridcube-farm
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --time=60
#SBATCH --signal=B:USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append
# Your site: name its account and partition, and load the modules that you built with.
##SBATCH --account=ACCOUNT
##SBATCH --partition=PARTITION
# module load openmpi
set -uo pipefail
gridcube=${GRIDCUBE:-$(command -v gridcube || echo build/gridcube)}
# LAUNCHER="srun --mpi=pmix" works too.
read -ra launcher <<<"${LAUNCHER:-mpirun}"

"${launcher[@]}" "$gridcube" farm "$@" &
farm=$!
warned=
trap 'warned=1; kill -USR1 $farm' USR1
wait $farm
status=$?
[[ $warned ]] || exit $status

wait $farm && exit
# Capped, since a command that is longer than the time limit would requeue for ever.
((${SLURM_RESTART_COUNT:-0} < 100)) && scontrol requeue "$SLURM_JOB_ID"
