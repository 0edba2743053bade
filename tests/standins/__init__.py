"""Small imitations of what tests cannot download: the NDK, and upstream projects."""
