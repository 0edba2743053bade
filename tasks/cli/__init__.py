"""Invoke tasks: flags become a request, and results go to the screen."""
