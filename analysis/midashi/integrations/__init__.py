"""Adapters for other frameworks. Each needs its extra."""
