"""The GitHub Actions files, made from the plans that builds run."""
