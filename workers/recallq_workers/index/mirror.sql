-- name: since
-- One statement, so that all of it is of one epoch.
WITH touched AS MATERIALIZED (
    SELECT DISTINCT id FROM epochs e, unnest(e.touched) id
    WHERE e.brain_id = %(brain)s AND e.epoch > %(since)s::bigint AND id <= %(last_item)s::integer
)
SELECT b.epoch, b.erased_epoch, b.last_item, clock_timestamp(), stamped.epochs, stamped.stamps,
       (SELECT string_agg(int4send(id), '') FROM touched),
       (SELECT string_agg(
            int4send(id) || int2send(length) || boolsend(signature IS NOT DISTINCT FROM '') || int8send(from_epoch)
            || int8send(to_epoch) || int8send(coalesce(source_id << {position_bits} | position, {no_place}))
            || int8send(coalesce(snapshot_id, 0)), ''
        ) FROM (
            SELECT * FROM items
            WHERE brain_id = %(brain)s AND id > %(last_item)s::integer AND id <= %(last_item)s::integer + {at_once}
            UNION ALL
            SELECT i.* FROM touched, LATERAL (SELECT * FROM items WHERE brain_id = %(brain)s AND id = touched.id OFFSET 0) i
        ) i),
       described.ids, described.bodies
FROM brains b, LATERAL (
    SELECT array_agg(s.epoch) AS epochs, array_agg(s.stamp) AS stamps FROM (
        SELECT unnest(%(checked)s::bigint[])
        UNION ALL
        SELECT generate_series(greatest(least(%(since)s::bigint, b.epoch), b.epoch - {remembered}), b.epoch)
    ) wanted (epoch), LATERAL (SELECT * FROM epoch_stamps WHERE brain_id = b.id AND epoch = wanted.epoch OFFSET 0) s
) stamped, LATERAL (
    SELECT array_agg(item_id) AS ids, array_agg(body) AS bodies FROM (
        SELECT item_id, body FROM descriptions
        WHERE brain_id = %(brain)s AND generation = %(generation)s AND item_id > %(last_item)s::integer
          AND b.last_item <= %(last_item)s::integer + {described}
        ORDER BY item_id
    ) d
) described
WHERE b.id = %(brain)s;
