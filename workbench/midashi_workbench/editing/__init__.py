"""Editing marks: the operations, what they refuse, and what they propose."""
