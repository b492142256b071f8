from .api import Analysis as Analysis
from .api import analyze as analyze

__version__: str
IMPORTED_AT: float
