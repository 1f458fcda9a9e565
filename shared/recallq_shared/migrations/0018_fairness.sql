-- A queue's last read slot is kept for a brain that holds none, so each default limit has one more.
UPDATE queues SET slots = slots + 1 WHERE (name, slots) IN (('lexical', 4), ('semantic', 4), ('graph', 2));

-- Leads from a claim to only those that can conflict with it.
DROP INDEX claims_by_topic;
CREATE INDEX claims_by_topic ON claims (topic, (brain_id + 0), multi_valued, coalesce(scope ->> 'user_id', ''));
