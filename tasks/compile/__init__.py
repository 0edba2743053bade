"""How a graph's sources are compiled: plainly, exactly or in unity units."""
