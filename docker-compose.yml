# `docker compose up` runs Mulu and PostgreSQL. Settings go in a .env file beside this one.
# For a broker and workers as well, first: cat infra/fleet.env >> .env

x-mulu: &mulu
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  env_file:
    - path: .env
      required: false
  environment:
    MULU_DATABASE_URL: postgresql://mulu:${POSTGRES_PASSWORD:-mulu}@postgres/mulu
    # The port is published on the host's loopback only. Set MULU_API_KEY before you change that.
    MULU_ALLOW_NO_KEY: "true"
  volumes:
    - cache:/cache
  depends_on:
    postgres:
      condition: service_healthy

services:
  mulu:
    <<: *mulu
    command: [serve, --host, 0.0.0.0, "${SERVE_MODE:---worker}"]
    ports:
      - 127.0.0.1:8090:8090

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command: postgres -c config_file=/etc/postgresql/postgresql.conf
    shm_size: 2g
    environment:
      POSTGRES_USER: mulu
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-mulu}
    volumes:
      - postgres:/var/lib/postgresql
      - ./infra/postgresql.conf:/etc/postgresql/postgresql.conf:ro
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=mulu]
      interval: 3s
      retries: 40

  rabbitmq:
    profiles: [fleet]
    image: rabbitmq:4
    restart: unless-stopped
    hostname: rabbitmq  # its data is filed under this name
    environment:
      RABBITMQ_DEFAULT_USER: mulu
      RABBITMQ_DEFAULT_PASS: mulu
    volumes:
      - rabbitmq:/var/lib/rabbitmq

  worker:
    <<: *mulu
    profiles: [fleet]
    command: [worker]
    healthcheck:
      disable: true
    deploy:
      replicas: ${WORKERS:-2}

volumes:
  cache:
  postgres:
  rabbitmq:
