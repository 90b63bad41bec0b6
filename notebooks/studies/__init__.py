"""What only the chapters need. It is no part of the installed package."""
