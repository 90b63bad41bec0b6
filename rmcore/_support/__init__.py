"""What many parts share: ids, times, checks, wording, and writing files whole."""
