"""What every layer knows of each line, and of the elements that hold the lines."""
