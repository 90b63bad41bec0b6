"""Re-rankers: from a Run to a Run."""
