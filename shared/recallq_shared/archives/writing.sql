-- name: sources
SELECT * FROM sources WHERE brain_id = %(brain)s AND key IS NOT NULL ORDER BY key;

-- name: versions
SELECT v.* FROM ({sources}) s, LATERAL (SELECT * FROM versions WHERE source_id = s.id ORDER BY version) v;

-- name: messages
-- A model's answers that are not yet claims are left out, so their messages must count as unread.
SELECT m.source_id, m.base, m.position, m.version, m.id, m.speaker, m.text, m.occurred_at, m.trusted, m.role, m.tools_from,
       m.metadata, m.extracted AND NOT EXISTS (
           SELECT FROM extraction_proposals p WHERE (p.source_id, p.base, p.position) = (m.source_id, m.base, m.position) OFFSET 0
       ) AS extracted
FROM ({sources}) s, LATERAL (SELECT * FROM messages WHERE source_id = s.id ORDER BY base, position) m;

-- name: profile_marks
SELECT m.* FROM ({sources}) s, LATERAL (SELECT * FROM profile_marks WHERE source_id = s.id ORDER BY message_id) m;

-- name: snapshots
SELECT * FROM snapshots WHERE brain_id = %(brain)s AND published;

-- name: publications
SELECT p.* FROM ({snapshots}) s, LATERAL (SELECT * FROM publications WHERE snapshot_id = s.id OFFSET 0) p;

-- name: code_files
SELECT f.* FROM ({snapshots}) s, LATERAL (
    SELECT snapshot_id, position, body AS file FROM code_files WHERE snapshot_id = s.id ORDER BY position
) f;

-- name: manifests
SELECT * FROM manifests WHERE brain_id = %(brain)s;

-- name: manifest_entries
SELECT e.* FROM ({manifests}) m, LATERAL (SELECT * FROM manifest_entries WHERE manifest_id = m.id OFFSET 0) e;

-- name: claims
SELECT * FROM claims WHERE brain_id = %(brain)s;

-- name: is_kept
-- The item `i` is not erased, nor part of a snapshot that is still being published.
i.from_epoch <> 9223372036854775807
AND coalesce((SELECT key IS NOT NULL FROM sources WHERE id = i.source_id), true)
AND coalesce((SELECT published FROM snapshots WHERE id = i.snapshot_id), true);

-- name: items
SELECT i.*, CASE WHEN NOT EXISTS (
    SELECT FROM (SELECT * FROM items WHERE digest = i.digest AND brain_id + 0 = i.brain_id AND id < i.id OFFSET 0) i
    WHERE {is_kept}
) THEN (
    SELECT substring(halfvec_send(embedding) FROM 5) FROM vectors WHERE space_id = %(space)s AND digest = i.digest
) END AS vector
FROM items i WHERE i.brain_id = %(brain)s AND {is_kept} ORDER BY i.id;

-- name: epochs
SELECT * FROM epochs WHERE brain_id = %(brain)s ORDER BY epoch;

-- name: claim_revisions
SELECT r.* FROM ({claims}) c, LATERAL (SELECT * FROM claim_revisions WHERE claim_id = c.id ORDER BY revision) r;

-- name: supports
SELECT p.* FROM ({claims}) c, LATERAL (SELECT * FROM supports WHERE claim_id = c.id ORDER BY base, position) p;

-- name: sightings
SELECT g.* FROM ({claims}) c, LATERAL (SELECT id FROM supports WHERE claim_id = c.id OFFSET 0) p,
LATERAL (SELECT * FROM sightings WHERE support_id = p.id ORDER BY to_epoch) g;

-- name: cited_items
SELECT cited.* FROM ({claims}) c, LATERAL (SELECT id FROM supports WHERE claim_id = c.id OFFSET 0) p,
LATERAL (SELECT * FROM cited_items WHERE support_id = p.id OFFSET 0) cited
WHERE (SELECT {is_kept} FROM items i WHERE i.brain_id = cited.brain_id AND i.id = cited.item_id);

-- name: tasks
SELECT * FROM tasks WHERE brain_id = %(brain)s;

-- name: erasures
SELECT * FROM erasures WHERE family = %(family)s AND brain_id = %(brain)s;

-- name: unerased
SELECT FROM brains WHERE id = %s AND erased_on_request <= %s;

-- name: take_place
SELECT pg_try_advisory_xact_lock(1702391919 + %s::integer, (%s::bigint %% 2147483647)::integer);
