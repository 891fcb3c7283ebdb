"""The Encoding standard on Python's codecs. Most input in UTF-8 never loads this package."""
