-- name: in_use
-- Also by a change that is under way.
SELECT ARRAY(
           SELECT language FROM brains WHERE language <> 'english' AND name IS NOT NULL
           UNION SELECT language FROM rebuilds WHERE language <> 'english'
       ),
       EXISTS (SELECT FROM spaces WHERE model = 'multilingual' AND NOT needs_entry);
