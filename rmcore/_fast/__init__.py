"""What makes the models quick: compiled kernels, packed ratings, and work in blocks."""
