"""From the grammar's tree to SymPy, refusing what has two readings."""
