-- name: postings
SELECT (
    SELECT string_agg(entries, '') FROM (
        SELECT p.entries FROM postings p
        WHERE p.brain_id = %(brain)s AND p.generation = %(generation)s AND p.term = wanted.term AND p.block >= wanted.block
        ORDER BY p.block
    ) blocks
)
FROM unnest(%(terms)b::text[], %(blocks)b::integer[]) WITH ORDINALITY AS wanted (term, block, place)
ORDER BY place;
