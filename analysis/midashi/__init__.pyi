from .api import Analysis as Analysis
from .api import analyze as analyze
from .api import analyze_all as analyze_all
from .output.chunks import Chunk as Chunk
from .output.sections import Section as Section

__version__: str
IMPORTED_AT: float
