"""The Encoding standard. Most input in UTF-8 never loads this package."""
