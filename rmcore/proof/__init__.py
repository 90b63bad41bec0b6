"""The smoothers and priors, run on SymPy symbols."""
