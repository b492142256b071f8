"""The structure of web pages: headings with their scopes, repeats, segments and main content.

from midashi import analyze
for section in analyze("page.html").sections():
    print(section.path, section.text)

The public modules are `page`, `structure`, `systems`, `errors` and `reporting`.
"""

import time

import lazy_loader

# The names are listed in __init__.pyi, and loaded on first use so that commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

__version__ = "0.2.0"

IMPORTED_AT = time.time()
"""Files changed since then may not be the code that is running."""
