-- name: add
-- In order, so that two transactions lock their rows in the same one.
INSERT INTO usage AS u (
    brain_id, day, recalls, cache_hits, writes, embedding_tokens, rerank_tokens, chat_input_tokens, chat_output_tokens
)
SELECT brain_id, day,
       sum(amount * (unit = 'recalls')::int),
       sum(amount * (unit = 'cache_hits')::int),
       sum(amount * (unit = 'writes')::int),
       sum(amount * (unit = 'embedding_tokens')::int),
       sum(amount * (unit = 'rerank_tokens')::int),
       sum(amount * (unit = 'chat_input_tokens')::int),
       sum(amount * (unit = 'chat_output_tokens')::int)
FROM json_to_recordset(%s) AS sent (brain_id bigint, day date, unit text, amount bigint)
WHERE (SELECT name FROM brains WHERE id = sent.brain_id) IS NOT NULL
GROUP BY brain_id, day ORDER BY brain_id, day
ON CONFLICT (brain_id, day) DO UPDATE SET
    recalls = u.recalls + excluded.recalls,
    cache_hits = u.cache_hits + excluded.cache_hits,
    writes = u.writes + excluded.writes,
    embedding_tokens = u.embedding_tokens + excluded.embedding_tokens,
    rerank_tokens = u.rerank_tokens + excluded.rerank_tokens,
    chat_input_tokens = u.chat_input_tokens + excluded.chat_input_tokens,
    chat_output_tokens = u.chat_output_tokens + excluded.chat_output_tokens;

-- name: bytes
-- What the brain of the row `u` holds that was written by the end of its day. An append's version includes those before.
(
    SELECT coalesce(sum(v.size), 0) FROM sources s, LATERAL (
        SELECT max(size) AS size FROM versions
        WHERE source_id = s.id AND (written_at AT TIME ZONE 'UTC')::date <= u.day GROUP BY base
    ) v
    WHERE s.brain_id = u.brain_id AND s.key IS NOT NULL
) + (
    SELECT coalesce(sum((SELECT sum(size) FROM code_files WHERE snapshot_id = s.id)), 0) FROM snapshots s
    WHERE s.brain_id = u.brain_id AND (s.created_at AT TIME ZONE 'UTC')::date <= u.day
);

-- name: measure
UPDATE usage u SET bytes_stored = {bytes}
WHERE ctid = ANY(ARRAY(SELECT ctid FROM usage WHERE bytes_stored IS NULL AND day < %s LIMIT %s FOR UPDATE SKIP LOCKED));

-- name: list
SELECT day, recalls, cache_hits, writes, embedding_tokens, rerank_tokens, chat_input_tokens, chat_output_tokens,
       coalesce(bytes_stored, {bytes})::bigint AS bytes_stored
FROM (
    SELECT * FROM (
        SELECT * FROM usage WHERE brain_id = %(brain)s
        UNION ALL
        SELECT %(brain)s, %(today)s, 0, 0, 0, 0, 0, 0, 0, NULL
        WHERE NOT EXISTS (SELECT FROM usage WHERE brain_id = %(brain)s AND day = %(today)s)
    ) days
    WHERE day < %(before)s ORDER BY day DESC LIMIT %(limit)s
) u
ORDER BY day DESC;
