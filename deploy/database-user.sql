-- Makes the user that Compose's processes log in as: the database's owner, and no superuser. It runs at each start.
\set ON_ERROR_STOP on
\getenv password DATABASE_PASSWORD

CREATE EXTENSION IF NOT EXISTS vector;
SELECT 'CREATE ROLE recallq_service' WHERE to_regrole('recallq_service') IS NULL \gexec
ALTER ROLE recallq_service LOGIN PASSWORD :'password';
ALTER DATABASE :"DBNAME" OWNER TO recallq_service;

-- Whatever the superuser has made, as by restoring a dump. REASSIGN OWNED refuses a cluster's first user.
SELECT format('ALTER TABLE %s OWNER TO recallq_service', oid::regclass) FROM pg_class
WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'v') AND relowner = current_user::regrole
UNION ALL
SELECT format('ALTER ROUTINE %s OWNER TO recallq_service', oid::regprocedure) FROM pg_proc p
WHERE pronamespace = 'public'::regnamespace AND proowner = current_user::regrole
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e') \gexec
