"""PDF, which stores where each character is drawn and leaves paragraphs, columns and tables to be inferred."""
