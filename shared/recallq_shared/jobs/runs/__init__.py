"""Recalls in flight, which live in Redis.

A *job* is one caller's submit. A *run* is one execution of a plan, shared by every job that asked
for the same thing; once it has succeeded it is also the cache entry.
"""

KEPT_SECONDS = 15 * 60
"""How long a finished job can be read."""
RUN_ID_LENGTH = 16
MACHINE = ("observe", "progress", "run")
"""The Lua files of the state machine, which a script about runs begins with."""
