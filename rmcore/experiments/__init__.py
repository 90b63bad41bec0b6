"""Sweeps, tuning, significance tests and the additivity audit."""
