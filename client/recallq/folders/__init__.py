"""Which files of a folder may be sent: walking it, its ignore files, and secrets."""
