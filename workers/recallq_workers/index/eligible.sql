-- name: all
SELECT string_agg(int4send(i.id), ''), NULL::bytea FROM items i WHERE {0};

-- name: changed
WITH touched AS MATERIALIZED (
    SELECT unnest(e.touched) AS id FROM epochs e
    WHERE e.brain_id = %(brain)s AND e.epoch > %(since)s AND e.epoch <= %(until)s::bigint
    UNION
    SELECT i.id FROM sources s, LATERAL (SELECT id FROM items WHERE source_id = s.id OFFSET 0) i
    WHERE s.expires_at <= %(expired_by)s::timestamptz AND s.brain_id + 0 = %(brain)s
), asked AS MATERIALIZED (
    SELECT id FROM touched UNION SELECT generate_series(%(first_new)s::integer, %(last_item)s::integer)
)
SELECT (
    SELECT string_agg(int4send(i.id), '')
    FROM asked, LATERAL (SELECT * FROM items WHERE brain_id = %(brain)s AND id = asked.id OFFSET 0) i
    WHERE {0}
), (SELECT string_agg(int4send(id), '') FROM touched);

-- name: listed
i.id = ANY(%(passing)s::integer[]);

-- name: in_bitmap
get_bit(%(passing)s::bytea, least(i.id, %(past_last_item)s)) = 1;
