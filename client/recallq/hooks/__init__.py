"""Memory for coding agents, through their hooks.

A hook starts anew for each prompt, and importing pydantic, httpx and typer would take longer than all its work. So
`events` and what it imports use only the standard library.
"""
