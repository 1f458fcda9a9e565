-- name: next
-- There is no key if the source has been erased, or retention has deleted the version that was read.
SELECT p.id, p.source_id, CASE WHEN v.version IS NOT NULL THEN s.key END AS source_key, coalesce(v.scope, '{}') AS scope,
       p.model, e.needs_review, p.proposal::text
FROM (SELECT * FROM extraction_proposals WHERE brain_id = %s ORDER BY id LIMIT 1) p
JOIN extraction e USING (brain_id)
JOIN sources s ON s.id = p.source_id
LEFT JOIN versions v ON v.source_id = s.id AND v.version = (p.proposal ->> 'version')::integer;

-- name: count
UPDATE extraction SET claims_kept = claims_kept + %(kept)s, claims_discarded = claims_discarded + 1 - %(kept)s
WHERE brain_id = %(brain)s;

-- name: take
DELETE FROM extraction_proposals WHERE id = %s;
