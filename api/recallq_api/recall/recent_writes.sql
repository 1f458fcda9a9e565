-- name: unfinished
-- The brain's epoch, beside each young and quick job that has a source of the scope still to publish, and its seconds left.
SELECT b.epoch, young.id, young.seconds_left
FROM brains b LEFT JOIN (
    SELECT j.id, (%(seconds)s - extract(epoch FROM now() - j.submitted_at))::float8 AS seconds_left
    FROM (SELECT id, latest FROM sources WHERE brain_id = %(brain)s AND settled < latest LIMIT {max_pending}) s,
         LATERAL (SELECT scope FROM versions WHERE source_id = s.id AND version = s.latest OFFSET 0) v,
         LATERAL (SELECT job_id FROM job_sources WHERE source_id = s.id AND version = s.latest OFFSET 0) work,
         LATERAL (SELECT * FROM jobs WHERE id = work.job_id OFFSET 0) j
    WHERE {in_scope} AND j.finished_at IS NULL AND j.lane = %(lane)s
) young ON young.seconds_left > 0
WHERE b.id = %(brain)s;
