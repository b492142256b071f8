"""Files, archives and URLs to frozen snapshots in a dataset."""

from midashi_workbench.importing.importer import Options, import_paths
from midashi_workbench.importing.outcomes import FileOutcome, ImportReport

__all__ = ["FileOutcome", "ImportReport", "Options", "import_paths"]
