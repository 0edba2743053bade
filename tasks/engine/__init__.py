"""Steps, their keys, the store and the scheduler. The engine knows no recipe."""
