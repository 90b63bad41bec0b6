"""Ids, and wording that messages and tables share."""
