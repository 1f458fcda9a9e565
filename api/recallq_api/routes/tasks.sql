-- name: list
SELECT id, scope, updated_at FROM tasks
WHERE brain_id = %(brain)s AND id > %(after)s AND {in_scope} ORDER BY id LIMIT %(limit)s;

-- name: task
SELECT id, scope, updated_at FROM tasks WHERE brain_id = %(brain)s AND id = %(id)s AND {in_scope} FOR UPDATE;

-- name: hold
INSERT INTO tasks (brain_id, id, scope) VALUES (%(brain)s, %(id)s, %(scope)s)
ON CONFLICT (brain_id, id) DO UPDATE SET updated_at = now() RETURNING scope;

-- name: set
UPDATE tasks SET scope = %(scope)s WHERE brain_id = %(brain)s AND id = %(id)s RETURNING id, scope, updated_at;

-- name: delete
DELETE FROM tasks WHERE brain_id = %(brain)s AND id = %(id)s RETURNING id;

-- name: begin
INSERT INTO operations (brain_id, id, task, actor, scope) VALUES (%(brain)s, %(id)s, %(task)s, %(actor)s, %(scope)s)
RETURNING id, task, actor, scope, created_at;

-- name: operation
SELECT id, task, actor, scope, created_at FROM operations
WHERE brain_id = %(brain)s AND id = %(id)s AND (actor = %(actor)s OR %(oversees)s);
