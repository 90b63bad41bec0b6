"""The audit of diversification, on MovieLens and on TREC Web."""
