"""The tools of Kharazmi et al. (2016): TREC measures, diversifiers and the audit."""
