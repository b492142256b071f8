"""How far people agree on their marks, and how their marks are merged."""
