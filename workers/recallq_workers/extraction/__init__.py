"""Extraction: a chat model reads new messages in the background, and proposes claims that quote them.

Publishing a conversation queues it. The brain's `job` takes a `batch` from that queue and starts one of `calls`,
which sends a `prompt` to the `endpoint` and keeps the `proposals` that quote a message. `storing` makes claims of them.
"""
