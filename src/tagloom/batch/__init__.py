"""A function over every page in files, folders and web archives, on all cores or on Dask."""

from tagloom.batch._job import Problem, Summary
from tagloom.batch._map import map_pages
from tagloom.batch._page import Page
from tagloom.batch._pages import read_pages

__all__ = ["Page", "Problem", "Summary", "map_pages", "read_pages"]
