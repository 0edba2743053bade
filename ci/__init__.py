"""What the Nox sessions run. None of it is in the wheel."""
