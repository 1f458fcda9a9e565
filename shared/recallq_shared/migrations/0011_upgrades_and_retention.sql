-- Upgrades -------------------------------------------------------------------

ALTER TABLE brains ADD cutter integer NOT NULL DEFAULT 1;  -- the version of the cutter that made its fragments
CREATE INDEX brains_by_analyser ON brains (analyser);
CREATE INDEX brains_by_cutter ON brains (cutter);

-- Versions that share fragments which an edit has moved -----------------------

-- Rows of [first position, bytes, lines]: how far, in this version, the items of earlier versions stand from their `span`.
ALTER TABLE versions ADD shifts integer[];

CREATE FUNCTION shifted(span integer[], place integer, shifts integer[]) RETURNS integer[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce((
    SELECT ARRAY[span[1] + shifts[n][2], span[2] + shifts[n][2], span[3] + shifts[n][3], span[4] + shifts[n][3]]
    FROM generate_subscripts(shifts, 1) n WHERE shifts[n][1] <= place ORDER BY n DESC LIMIT 1
), span);

-- Retention ------------------------------------------------------------------

ALTER TABLE brains
    ADD retention jsonb NOT NULL DEFAULT '{}',  -- the limits on old versions
    ADD prune_at  timestamptz;                  -- when they are next enforced; null if there are none
CREATE INDEX brains_to_prune ON brains (prune_at) WHERE prune_at IS NOT NULL;

-- Finding a brain's items by their vectors, without reading other brains' items of the same text ---

-- Building an index here shuts out writes, so on a large table a job builds it instead, while the old one serves.
DO $$ BEGIN
    IF pg_relation_size('items') < 64 * 1024 * 1024 THEN
        CREATE INDEX items_by_digest_and_brain ON items (digest, (brain_id + 0));
        DROP INDEX items_by_digest;
    ELSE
        INSERT INTO jobs (id, brain_id, kind, payload, total, warnings) VALUES ('j_index_digests', 0, 'index_digests', '{}', 1, '{}');
    END IF;
END $$;
