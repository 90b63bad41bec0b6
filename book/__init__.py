"""The pages of the book, and in `tooling` what builds them."""
