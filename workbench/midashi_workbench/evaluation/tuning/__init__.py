"""Grid searches over a dataset's gold."""
