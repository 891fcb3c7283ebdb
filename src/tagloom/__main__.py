"""`python -m tagloom` is the `tagloom` command."""

import sys

from tagloom.cli import main

if __name__ == "__main__":
    sys.exit(main())
