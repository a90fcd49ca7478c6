"""From users' texts to the buffers that the kernels walk."""
