"""The microblog study: a syntax-aware re-ranker against thirty baselines."""
