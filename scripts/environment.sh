# shellcheck shell=bash
# Source this from the top of the checkout. It puts the conda-forge environment first, if
# scripts/setup made one.
if [[ -e .conda/ready ]]; then
  export PATH=$PWD/.conda/bin:$PATH CMAKE_PREFIX_PATH=$PWD/.conda
  export CC=$PWD/.conda/bin/cc CXX=$PWD/.conda/bin/c++
fi
