"""All the Numba code, on flat arrays.

Kernels check no bounds and allocate nothing: callers validate the input and pass the output.
"""
