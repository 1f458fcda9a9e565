-- name: newest
SELECT s.key AS id, s.expires_at, s.retired, v.trusted, v.text, v.title, v.occurred_at, v.collection, v.metadata, v.scope,
       v.origin, v.aliases, v.relations, v.locations
FROM sources s JOIN versions v ON v.source_id = s.id AND v.version = s.latest
WHERE s.id = %s;
