-- name: all
SELECT string_agg(int4send(i.id), ''), NULL::bytea FROM items i WHERE {0};

-- name: changed
WITH touched AS MATERIALIZED (
    SELECT unnest(e.touched) AS id FROM epochs e
    WHERE e.brain_id = %(brain)s AND e.epoch > %(since)s AND e.epoch <= %(until)s::bigint
    UNION
    SELECT i.id FROM sources s, LATERAL (SELECT id FROM items WHERE source_id = s.id OFFSET 0) i
    WHERE s.expires_at <= %(expired_by)s::timestamptz AND s.brain_id + 0 = %(brain)s
)
SELECT (
    SELECT string_agg(int4send(i.id), '')
    FROM (
        SELECT * FROM items WHERE brain_id = %(brain)s AND id BETWEEN %(first_new)s::integer AND %(last_item)s::integer
        UNION ALL
        SELECT i.* FROM touched, LATERAL (SELECT * FROM items WHERE brain_id = %(brain)s AND id = touched.id OFFSET 0) i
        WHERE touched.id < %(first_new)s::integer
        OFFSET 0
    ) i
    WHERE {0}
), (SELECT string_agg(int4send(id), '') FROM touched);

-- name: listed
i.id = ANY(%(passing)s::integer[]);

-- name: in_bitmap
get_bit(%(passing)s::bytea, least(i.id, %(past_last_item)s)) = 1;
