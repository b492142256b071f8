"""The CSS cascade for one screen, reduced to the properties that tell structure."""
