"""Result tables and charts as text, LaTeX, workbooks and pictures."""

import lazy_loader

# The names are listed in __init__.pyi, and loaded on first use so that commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
