"""LaTeX to tokens: commands, decorations, and the rows and columns of a display."""
