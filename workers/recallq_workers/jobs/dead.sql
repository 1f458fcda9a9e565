-- name: dismiss_overtaken
-- A file that was never read is overtaken by a later upload of its name, as it would be on a retry.
UPDATE jobs SET dismissed = true WHERE id IN (
    SELECT id FROM jobs j
    WHERE j.dead AND j.kind IN ('ingest', 'files')
      AND NOT EXISTS (
          SELECT FROM job_sources written JOIN sources s ON s.id = written.source_id
          WHERE written.job_id = j.id AND s.key IS NOT NULL AND NOT EXISTS (
              SELECT FROM job_sources again JOIN jobs later ON later.id = again.job_id
              WHERE again.source_id = s.id AND again.version >= written.version
                AND later.status = 'succeeded' AND later.submitted_at > j.submitted_at
          ) AND (s.settled < written.version OR EXISTS (SELECT FROM unembedded WHERE source_id = s.id OFFSET 0))
      )
      AND NOT EXISTS (
          SELECT FROM uploads unread
          WHERE unread.job_id = j.id AND unread.report IS NULL AND NOT EXISTS (
              SELECT FROM uploads later
              WHERE later.name = unread.name AND later.brain_id = unread.brain_id AND later.id > unread.id
                AND unread.scope @> later.scope AND later.report ->> 'outcome' IN ('created', 'updated', 'unchanged')
          )
      )
      AND EXISTS (
          SELECT FROM jobs later
          WHERE later.brain_id = j.brain_id AND later.kind IN ('ingest', 'files', 'embed') AND later.status = 'succeeded'
            AND later.finished_at > j.finished_at
      )
    FOR NO KEY UPDATE SKIP LOCKED
);
