-- A digest of the path of the folder that `recallq add` read the file from. It tells folders of one name apart.
ALTER TABLE file_sources ADD folder text;
ALTER TABLE file_sources ALTER folder SET STATISTICS 0;

-- The part of an exported chat's ID that is the same whatever its file is called. Null for an ID of another shape.
CREATE FUNCTION chat_of(key text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    -- Slack: export.zip#general/2026-03-14, or export/general/2026-03-14.json
    WHEN key ~ '/\d{4}-\d\d-\d\d(\.json)?$' THEN substring(key FROM '([^/#]+/\d{4}-\d\d-\d\d)(?:\.json)?$')
    -- ChatGPT and Claude: export.zip#ID. A number alone is only a place in the file.
    WHEN key ~* '\.(zip|jsonl?|ndjson)#[^#]*[^#0-9][^#]*$' THEN split_part(key, '#', -1)
    -- WhatsApp: WhatsApp Chat with Noor (1).txt, or WhatsApp Chat - Noor/_chat.txt
    WHEN key ~* 'whatsapp[^/]*(/_chat)?\.(txt|zip)$'
        THEN regexp_replace(regexp_replace(key, '( ?\(\d+\)| \d)?(/_chat)?\.\w+$', ''), '^.*/', '')
END;
CREATE INDEX sources_by_chat ON sources (chat_of(key)) WHERE chat_of(key) IS NOT NULL;
ALTER INDEX sources_by_chat ALTER COLUMN 1 SET STATISTICS 0;
