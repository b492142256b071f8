"""Segments: the page is cut at each gap between lines that the model finds likely enough."""
