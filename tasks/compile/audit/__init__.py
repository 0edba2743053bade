"""Checks a unity build against separate files. It shares no logic with the rules."""
