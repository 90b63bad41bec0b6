"""Recommenders: fit on Ratings, recommend a Run."""
