"""Streaming edits, by CSS selector, that change nothing else."""

from tagloom._core.rewrite import Comment, DocumentEnd, Element, Session, Text
from tagloom.rewrite._rewriter import Rewriter

__all__ = ["Comment", "DocumentEnd", "Element", "Rewriter", "Session", "Text"]
