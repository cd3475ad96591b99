"""Playing in the browser: a page, and the JSON API behind it."""

from kreeda.web.server import serve

__all__ = ["serve"]
