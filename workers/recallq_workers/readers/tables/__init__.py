"""Tables of every format, written as rows that each carry their column names."""
