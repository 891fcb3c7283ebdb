# Moved to tree/select.pxi, which tree/container.pxi includes.
