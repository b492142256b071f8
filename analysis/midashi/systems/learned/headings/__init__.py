"""Headings: which lines are titles, which title governs which, and which lines are items."""
