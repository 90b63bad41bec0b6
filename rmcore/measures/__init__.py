"""How good a Run is, for each user or topic."""
