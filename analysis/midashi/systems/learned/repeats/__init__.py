"""Repeats: of many candidates, one network knows a whole repeat and another the main list."""
