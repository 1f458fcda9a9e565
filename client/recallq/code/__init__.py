"""From a repository to a snapshot: read its files, outline each, and resolve the names between them."""
