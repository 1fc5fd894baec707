"""`python -m promview`, and the offline app's entry point."""

import sys

from promview.cli import main

if __name__ == "__main__":
    sys.exit(main())
