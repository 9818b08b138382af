"""Proofs as data: written from theorems, read back through the kernel, and put into words."""
