#!/bin/bash
# Measured speedup and balancing on one node: sbatch slurm/demo.sbatch
#SBATCH --job-name=gridcube-demo
#SBATCH --nodes=1
#SBATCH --ntasks=4
#SBATCH --exclusive
#SBATCH --time=5
# Your site: name its account and partition, and load the modules that you built with.
##SBATCH --account=ACCOUNT
##SBATCH --partition=PARTITION
# module load openmpi
set -euo pipefail
gridcube=${GRIDCUBE:-$(command -v gridcube || echo build/gridcube)}
# LAUNCHER="srun --mpi=pmix" works too.
read -ra launcher <<<"${LAUNCHER:-mpirun}"

out=demo-$SLURM_JOB_ID
mkdir "$out"
"${launcher[@]}" "$gridcube" bench pi,sort --out "$out/speedup.h5"
"${launcher[@]}" "$gridcube" balance --tasks 200 --load 0.8 --homes skewed --out "$out/balance.h5"
"$gridcube" report "$out" --out "$out/report.html"
