"""Lists are measured against test ratings or judgments. The formulas are in metrics.py."""
