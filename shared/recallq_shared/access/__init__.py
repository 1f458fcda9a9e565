"""Who may see and change what: scopes, and the eligibility of items."""
