"""`python -m mahaviz` is the `mahaviz` command."""

import sys

from mahaviz.cli import main

sys.exit(main())
