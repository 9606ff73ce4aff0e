"""The `holdfast` program."""

import gc
import os
import sys


def run() -> None:
    """Run the command that the process was given, and exit."""
    if os.name != "nt" and sys.getfilesystemencoding() != "utf-8":
        # Git, the stores and JSON all spell paths in UTF-8, whatever the locale says.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "holdfast", *sys.argv[1:]])
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"--help", "-h"} & set(arguments):
        # A hook is over in moments, and has flushed what it wrote. Tidying memory would be a tenth of its time.
        gc.disable()
        from holdfast.hooks.main import main as hook

        os._exit(hook(arguments[1:]))
    # Loading makes many objects and no garbage, and at exit the system takes the memory back faster.
    gc.set_threshold(100_000)
    from holdfast.cli.dispatch import dispatch

    status = dispatch(arguments)
    gc.freeze()
    sys.exit(status)
