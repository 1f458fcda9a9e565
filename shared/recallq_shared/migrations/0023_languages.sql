ALTER TABLE brains
    ADD chosen     text[] NOT NULL DEFAULT '{}',  -- which of `language` and `embedding` an admin has set
    ADD survey_at  bigint NOT NULL DEFAULT 1,     -- the `last_item` at which its languages are next identified
    ADD survey_due boolean GENERATED ALWAYS AS (last_item >= survey_at) STORED;
-- On a column that seldom changes, so that a write can still update the brain's row in place.
CREATE INDEX brains_to_survey ON brains (id) WHERE survey_due AND name IS NOT NULL;

-- The audit log knows who chose a default. An import names both settings when it creates a brain, and chooses neither.
UPDATE brains b SET chosen = ARRAY(
    SELECT setting FROM (VALUES
        ('embedding', EXISTS (SELECT FROM spaces WHERE brain_id = b.id AND model <> 'default')),
        ('language', b.language <> 'english')
    ) settings (setting, differs)
    WHERE differs OR EXISTS (
        SELECT FROM audit a
        WHERE a.brain = b.name AND a.details ? setting AND (a.action = 'brain.change' OR a.action = 'brain.create' AND NOT (
            a.details ?& '{embedding,language}' AND EXISTS (
                SELECT FROM audit WHERE brain = b.name AND action = 'brain.import' AND at BETWEEN a.at AND a.at + interval '5 seconds'
            )
        ))
    )
);

-- Its vectors are of an operator's model, which the built-in one of the same name must not stand in for.
ALTER TABLE spaces ADD needs_entry boolean NOT NULL DEFAULT false;
UPDATE spaces SET needs_entry = true WHERE model = 'multilingual';

-- Workers look these up to load their word lists and their model ahead of the first recall.
CREATE INDEX brains_by_language ON brains (language) WHERE language <> 'english' AND name IS NOT NULL;
CREATE INDEX rebuilds_by_language ON rebuilds (language) WHERE language <> 'english';
CREATE INDEX multilingual_spaces ON spaces (id) WHERE model = 'multilingual' AND NOT needs_entry;
