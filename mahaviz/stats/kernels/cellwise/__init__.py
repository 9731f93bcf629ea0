"""Kernels that work on single cells. A change here does not recompile the kernels of the MCD."""
