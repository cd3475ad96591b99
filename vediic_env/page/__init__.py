"""Vediic in the web app: its presenter, and in `static/` its JavaScript and CSS."""
