import os
import sys

# Before the imports, which are most of a small job's work.
if sys.platform != "win32":
    os.nice(19)

from apps.gate.child import main

main()
