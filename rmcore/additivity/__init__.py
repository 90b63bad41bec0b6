"""The tools of Kharazmi et al. (2016): diversifiers, their tuning, and the audit."""
