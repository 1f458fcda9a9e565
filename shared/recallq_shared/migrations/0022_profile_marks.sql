-- The messages and documents that a person has pinned to their user's profile, or hidden from it.
-- A mark names no version, so it outlasts an edit, and a conversation that is sent again whole.
CREATE TABLE profile_marks (
    brain_id   bigint NOT NULL,
    user_id    text NOT NULL,
    source_id  bigint NOT NULL REFERENCES sources ON DELETE CASCADE,
    message_id text COLLATE "C" NOT NULL,  -- empty for a document
    mark       text NOT NULL CHECK (mark IN ('pinned', 'hidden')),
    PRIMARY KEY (source_id, message_id)
);
CREATE INDEX profile_marks_by_user ON profile_marks (user_id, brain_id);
