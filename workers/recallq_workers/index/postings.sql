-- name: postings
-- The JSON parameter groups the terms by the first block that is wanted, so each group is one pass over the index.
SELECT p.term, p.entries
FROM jsonb_each(%(wanted)s::jsonb) wanted (block, terms), LATERAL (
    SELECT term, string_agg(entries, '' ORDER BY block) AS entries FROM postings
    WHERE brain_id = %(brain)s AND generation = %(generation)s AND block >= wanted.block::integer
      AND term = ANY(ARRAY(SELECT jsonb_array_elements_text(wanted.terms)))
    GROUP BY term
) p;

-- name: indexed
SELECT DISTINCT term FROM postings
WHERE brain_id = %(brain)s AND generation = %(generation)s
  AND term = ANY(ARRAY(SELECT jsonb_array_elements_text(%(terms)s::jsonb)));
