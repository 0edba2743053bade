"""Invoke's entry point in a checkout. The tasks are in tasks/cli/."""

import importlib
import sys

# Invoke registers this file as the module `tasks`, which hides the package of that name.
del sys.modules["tasks"]
ns = importlib.import_module("tasks.cli.start").asked_for()
