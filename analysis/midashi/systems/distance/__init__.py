"""Segmentation by content distance, with fixed or estimated thresholds."""
