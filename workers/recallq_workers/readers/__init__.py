"""Files become sources. Each format is a module with `read(file: File) -> list[Source]`, listed in `formats`."""
