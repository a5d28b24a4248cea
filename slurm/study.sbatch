#!/bin/bash
# A whole study inside one allocation: sbatch slurm/study.sbatch [STUDY.toml]
# Submit it again to resume. For a job of the right size for each point, use `study --slurm`.
#SBATCH --job-name=gridcube-study
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --exclusive
#SBATCH --time=60
#SBATCH --signal=B:USR1@60
# Your site: name its account and partition, and load the modules that you built with.
##SBATCH --account=ACCOUNT
##SBATCH --partition=PARTITION
# module load openmpi
set -euo pipefail
gridcube=${GRIDCUBE:-$(command -v gridcube || echo build/gridcube)}

exec "$gridcube" study "${1:-examples/studies/hypercube.toml}"
