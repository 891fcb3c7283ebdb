"""The Encoding standard on Python's codecs. Input in UTF-8 never loads this package."""
