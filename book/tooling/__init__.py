"""What builds and guards the book. It is no part of the installed package."""
