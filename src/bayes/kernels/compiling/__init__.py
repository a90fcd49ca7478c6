"""How kernels run: interpreted at first, and then compiled by Numba."""
