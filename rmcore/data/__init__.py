"""Files and downloads become Ratings, and Ratings become splits."""
