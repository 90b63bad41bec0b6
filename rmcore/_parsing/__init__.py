"""Files and DataFrames become checked columns. Nothing here knows of Ratings or Runs."""
