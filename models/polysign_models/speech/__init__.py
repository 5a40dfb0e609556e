"""Measures `polysign listen`. Nothing is trained for it."""
