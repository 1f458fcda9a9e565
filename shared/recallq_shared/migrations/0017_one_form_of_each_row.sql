-- Every change logs its scopes. One that did not may have changed every caller's answers.
UPDATE brains SET changed_for_all = epoch WHERE scopes_logged < epoch;
ALTER TABLE brains DROP scopes_logged;

-- Every purge names its erasure. The brain's last one covers all that came before.
UPDATE jobs j SET payload = j.payload || jsonb_build_object('epoch', b.erased_epoch)
FROM brains b WHERE b.id = j.brain_id AND j.kind = 'purge' AND j.status <> 'succeeded' AND NOT j.payload ? 'epoch';

-- The version of the readers that read a file has a column of its own.
ALTER TABLE file_sources ADD reader smallint NOT NULL DEFAULT 1;
UPDATE file_sources SET reader = split_part(digest, ':', 1)::smallint, digest = split_part(digest, ':', 2)
WHERE digest LIKE '%:%';
ALTER TABLE file_sources ALTER reader DROP DEFAULT;

-- These belong to writes that are not published yet, which will embed their text again. They cannot go to `vectors`,
-- where a vector is erased with its item: they have none.
DROP TABLE draft_vectors;

-- An upload that names no user must say that it is for all of them. One that was acknowledged without that, and is not
-- read yet, would now be refused. With `may_move` off, saying so cannot take a source away from its user.
UPDATE uploads u SET terms = terms || jsonb_build_object('may_move', false, 'labels', (
    SELECT labels || jsonb_build_object('for_all', coalesce(labels -> 'for_all', '[]') || '["user_id"]')
    FROM coalesce(nullif(terms -> 'labels', '{}'), terms #> '{kept,labels}', '{}') labels
))
WHERE report IS NULL AND NOT scope ? 'user_id'
  AND EXISTS (SELECT FROM sources WHERE brain_id = u.brain_id AND num_nonnulls(user_id, key) = 2);
