"""The experiments of the part "Beyond the paper", the same for both data sets."""
