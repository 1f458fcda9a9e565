-- Whether a brain holds any user's items. No other query has the first condition, so none is drawn to that index.
CREATE INDEX sources_of_users ON sources (brain_id) WHERE num_nonnulls(user_id, key) = 2;
CREATE INDEX claims_of_users ON claims (brain_id) WHERE scope ? 'user_id';
CREATE INDEX snapshots_of_users ON snapshots (brain_id) WHERE scope ? 'user_id';

ALTER TABLE tokens ADD history boolean NOT NULL DEFAULT false;  -- it may read old versions

-- A scope may not hold a null, and a claim that waits for a worker was stored with them.
UPDATE jobs SET payload = jsonb_set(payload, '{asked,scope}', jsonb_strip_nulls(payload #> '{asked,scope}'))
WHERE kind = 'claim' AND payload #> '{asked,scope}' IS NOT NULL;
