"""Word, PowerPoint and Excel: the Office Open XML formats."""
