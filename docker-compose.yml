# recallq as a fleet on one host. See docs/deployment.md.
#
#   for name in POSTGRES_PASSWORD DATABASE_PASSWORD REDIS_PASSWORD RECALLQ_ADMIN_TOKEN; do
#     echo "$name=$(openssl rand -hex 24)"
#   done > .env
#   docker compose up --detach --wait
#   docker compose up --detach --scale ingest=3
name: recallq

x-recallq: &recallq
  image: recallq
  pull_policy: never
  environment: &settings
    RECALLQ_DATABASE_URL: &database postgresql://recallq_service:${DATABASE_PASSWORD:?set it in .env, in letters and digits}@postgres:5432/recallq
    RECALLQ_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, in letters and digits}@redis:6379/0
    # Every process reads its settings from .env, and must not get these with them.
    POSTGRES_PASSWORD: ""
    RECALLQ_ADMIN_TOKEN: ""
    RECALLQ_METRICS_TOKEN: ""
    RECALLQ_OIDC_CLIENT_SECRET: ""
  env_file:
    - &env { path: .env, required: false }
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local

x-service: &service
  <<: *recallq
  restart: unless-stopped
  # The longest recall takes 90 s, and SIGTERM lets it finish.
  stop_grace_period: 100s
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *service
  environment:
    <<: *settings
    RECALLQ_ALIVE_FILE: /tmp/alive
  healthcheck:
    test: [CMD-SHELL, 'find "$$RECALLQ_ALIVE_FILE" -mmin -1 | grep -q .']
    interval: 10s
    start_period: 60s

services:
  postgres:
    image: pgvector/pgvector:pg18
    command:
      - postgres
      - --max_connections=300
      - --shared_buffers=1GB
      - --work_mem=32MB
      - --maintenance_work_mem=512MB
      - --random_page_cost=1.1
      - --jit=off
      - --max_parallel_workers_per_gather=0
      # Failed statements, and the detail of their errors, can quote queries and stored text.
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      POSTGRES_USER: recallq
      POSTGRES_DB: recallq
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, in letters and digits}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale-provider=builtin --builtin-locale=C.UTF-8
    volumes: ["postgres:/var/lib/postgresql"]
    # A parallel build of a vector index keeps its graph here, and asks for up to 2 GB.
    shm_size: 3gb
    restart: unless-stopped
    logging: *logging
    healthcheck:
      # Over TCP, because the image's first start runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=recallq]
      interval: 3s
      start_period: 60s

  redis:
    image: redis:8
    # Nothing is saved: all that must last is in PostgreSQL.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env, in letters and digits}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env, in letters and digits}
    restart: unless-stopped
    logging: *logging
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 3s
      start_period: 30s

  # The only service that logs in as the superuser.
  database-user:
    image: pgvector/pgvector:pg18
    command: [psql, --no-psqlrc, --quiet, --file, /database-user.sql]
    environment:
      PGHOST: postgres
      PGUSER: recallq
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env, in letters and digits}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD:?set it in .env, in letters and digits}
    volumes: ["./deploy/database-user.sql:/database-user.sql:ro"]
    logging: *logging
    depends_on:
      postgres: { condition: service_healthy }

  migrate:
    <<: *recallq
    build: { context: ., dockerfile: deploy/Dockerfile }
    pull_policy: build
    command: [migrate]
    environment: { RECALLQ_DATABASE_URL: *database }
    env_file: []
    depends_on:
      database-user: { condition: service_completed_successfully }

  api:
    <<: *service
    command: [serve, --host, 0.0.0.0, --port, "8787"]
    environment:
      <<: *settings
      RECALLQ_ADMIN_TOKEN: ${RECALLQ_ADMIN_TOKEN:?set it in .env}
      RECALLQ_METRICS_TOKEN: ${RECALLQ_METRICS_TOKEN:-}
      RECALLQ_OIDC_CLIENT_SECRET: ${RECALLQ_OIDC_CLIENT_SECRET:-}
    ports: ["${API_ADDRESS:-127.0.0.1:8787}:8787"]
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8787/readyz', timeout=5)"]
      interval: 10s
      start_period: 90s

  lexical: { <<: *worker, command: [worker, --queues, lexical] }
  # The keys of model services have files of their own, for the workers that call them.
  semantic:
    <<: *worker
    command: [worker, --queues, semantic]
    env_file: [*env, &embedding { path: embedding.env, required: false }]
  graph: { <<: *worker, command: [worker, --queues, graph] }
  rerank:
    <<: *worker
    command: [worker, --queues, rerank]
    env_file: [*env, { path: rerank.env, required: false }]
  merge: { <<: *worker, command: [worker, --queues, merge] }
  ingest:
    <<: *worker
    command: [worker, --queues, ingest]
    env_file: [*env, *embedding, { path: chat.env, required: false }]

volumes:
  postgres:
