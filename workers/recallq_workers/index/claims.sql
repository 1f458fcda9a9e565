-- name: qualified
SELECT i.id, json_strip_nulls(json_build_object(
    'id', i.source_key, 'revision', r.revision, 'review', r.review, 'lifecycle', r.lifecycle, 'freshness', {freshness},
    'operational', r.operational, 'environments', nullif(r.environments, ARRAY[]::text[]), 'superseded_by', r.superseded_by,
    'valid_from', r.valid_from, 'valid_until', r.valid_until,
    'conflicts', nullif(ARRAY(SELECT rival.key {rivals} ORDER BY rival.key LIMIT 10), ARRAY[]::text[])
)), (
    SELECT json_build_object(
        'id', p.source_key, 'version', p.version, 'message_id', p.message_id, 'bytes', p.span[1:2], 'lines', p.span[3:4],
        'metadata', g.metadata,
        -- The title at the read point, since what was edited out of the cited version's may be a secret.
        'attribution', coalesce((
            SELECT (p.attribution - 'title') || jsonb_strip_nulls(jsonb_build_object('title', v.title)) FROM versions v
            WHERE v.source_id = p.source_id AND v.from_epoch <= %(epoch)s ORDER BY v.version DESC LIMIT 1
        ), p.attribution)
    ) {supports} ORDER BY p.position LIMIT 1
)
FROM items i, LATERAL ({revision}) r
WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]);

-- name: provenance
SELECT i.id, cited.item_id
FROM items i, LATERAL ({revision}) r,
     LATERAL (SELECT id FROM supports WHERE claim_id = r.claim_id AND base = r.base OFFSET 0) p,
     LATERAL (SELECT item_id FROM cited_items WHERE support_id = p.id OFFSET 0) cited
WHERE i.brain_id = %(brain)s AND i.id = ANY(%(ids)s::integer[]) AND i.kind = 'claim'
UNION
SELECT cited.item_id, i.id
FROM cited_items cited,
     LATERAL (SELECT claim_id, base FROM supports WHERE id = cited.support_id OFFSET 0) p,
     LATERAL (SELECT id, claim_id FROM items WHERE claim_id = p.claim_id OFFSET 0) i, LATERAL ({revision}) r
WHERE cited.item_id = ANY(%(ids)s::integer[]) AND cited.brain_id = %(brain)s AND r.base = p.base;
