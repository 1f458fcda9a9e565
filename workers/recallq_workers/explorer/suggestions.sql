-- name: terms
-- These may be terms of items that the caller cannot see. Only the eligible items under them are read.
SELECT DISTINCT term FROM postings
WHERE brain_id = %(brain)s AND generation = %(generation)s AND term >= %(first)s AND term < %(last)s
ORDER BY term LIMIT %(limit)s;
