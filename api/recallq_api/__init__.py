"""The HTTP service: routes, authentication, MCP and the web pages."""
