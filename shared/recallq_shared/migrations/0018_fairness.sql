-- Leads from a claim to only those that can conflict with it.
DROP INDEX claims_by_topic;
CREATE INDEX claims_by_topic ON claims (topic, (brain_id + 0), multi_valued, coalesce(scope ->> 'user_id', ''));
