from .export import export_tables as export_tables
from .table import Table as Table
