"""The recipe for the shipped model of `learned`. MODEL_CARD.md describes the result."""
