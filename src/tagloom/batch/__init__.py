"""A function over every page in files, folders and WARC archives, on all cores or on Dask."""

from tagloom.batch._job import Problem, Summary
from tagloom.batch._map import map_pages
from tagloom.batch._pages import Page, read_pages

__all__ = ["Page", "Problem", "Summary", "map_pages", "read_pages"]
