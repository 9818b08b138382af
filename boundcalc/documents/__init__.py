"""Proofs in text files, `.bound` and `.tex`, read into facts. Nothing in them is executed."""
