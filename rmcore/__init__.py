"""Exact RM2 recommendation, its IDF effect, and an audit of gains over baselines.

Names load on first use, so that a command pays only for the libraries it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
