"""Claims: what they cite, how they are revised, and how they follow their sources."""
