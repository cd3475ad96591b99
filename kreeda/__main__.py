"""Where the `kreeda` command starts, even in an install that lacks the command line's own libraries."""

import os
import sys

if sys.path and sys.path[0] == os.getcwd():  # `python -m` puts it first, where a user's `training` would hide ours
    sys.path.append(sys.path.pop(0))

from gamecore import InputError
from gamecore.packages import require_whole_install


def main() -> None:
    try:
        require_whole_install()
    except InputError as error:
        print(f"kreeda: {error}", file=sys.stderr)
        sys.exit(2)
    from kreeda import cli

    cli.main()


if __name__ == "__main__":
    main()
