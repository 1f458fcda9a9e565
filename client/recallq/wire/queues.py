"""The names of the queues. `recallq_shared.jobs.queues` says how each is run.

The command line imports this for its help, so it imports nothing slow.
"""

from typing import Literal, get_args

ChannelQueueName = Literal["lexical", "semantic", "graph"]
"""The queues whose tasks search the database, and so take a read slot."""
QueueName = Literal[ChannelQueueName, "rerank", "merge", "ingest"]

CHANNEL_QUEUES: tuple[str, ...] = get_args(ChannelQueueName)
QUEUES: tuple[str, ...] = get_args(QueueName)
