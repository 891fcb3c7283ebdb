"""Tables, forms and a page's own description, as plain values."""

from tagloom.data._forms import form_values
from tagloom.data._metadata import metadata
from tagloom.data._tables import table_rows

__all__ = ["form_values", "metadata", "table_rows"]
