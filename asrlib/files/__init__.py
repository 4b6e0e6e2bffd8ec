"""Users' tables in and out, paths and outside data."""
