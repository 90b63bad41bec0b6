"""The hot loops of the recommenders, compiled by Numba."""
