"""The MCP server. Its tools call the REST API with the caller's own token, so that each rule of access exists once."""
