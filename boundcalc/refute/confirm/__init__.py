"""The exact check of a proposed point."""
