"""A page and its structure as text: Markdown, sections, predictions and small-screen pages."""
