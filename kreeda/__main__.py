import os
import sys

if sys.path and sys.path[0] == os.getcwd():  # `python -m` puts it first, where a user's `training` would hide ours
    sys.path.append(sys.path.pop(0))

from kreeda.cli import main

if __name__ == "__main__":
    main()
