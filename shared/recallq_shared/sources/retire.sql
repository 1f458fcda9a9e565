-- name: lock
SELECT id, latest FROM sources WHERE brain_id = %s AND key = %s FOR NO KEY UPDATE;

-- name: scope
SELECT scope FROM versions WHERE source_id = %(id)s AND version = %(latest)s AND {in_scope};

-- name: current
SELECT id FROM items WHERE source_id = %s AND to_epoch = %s;

-- name: retire
-- Raising `settled` keeps a version that still waits to be published from bringing the source back.
UPDATE sources SET retired = true, visible = NULL, settled = latest WHERE id = %s;
