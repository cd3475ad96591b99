"""What studies and tournaments write: a self-contained HTML page, its plots, and tables of games.

Users' text stays text in all of them: never markup, mathematics or a spreadsheet's formula.
"""

from kreeda.reports.page import Cell, Item, Page
from kreeda.reports.tables import TableWriter

__all__ = ["Cell", "Item", "Page", "TableWriter"]
