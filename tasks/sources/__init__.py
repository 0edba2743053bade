"""Pins, and the fetching and unpacking of what they name."""
