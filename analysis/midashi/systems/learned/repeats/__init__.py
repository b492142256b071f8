"""Repeats: of many candidates, one forest knows a whole repeat and another the main list."""
