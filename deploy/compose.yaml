# One cell of three replicas behind a proxy, on PostgreSQL and shared volumes.
#   (umask 077; set -C; echo "DB_PASSWORD=$(openssl rand -hex 16)" > deploy/.env)   # once: every later command reads it
#   docker compose --file deploy/compose.yaml up --detach
#   docker compose --file deploy/compose.yaml exec proxy cat /data/admin-token
name: cairn

x-cairn: &cairn
  image: cairn
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on:
    db:
      condition: service_healthy

x-environment: &environment
  CAIRN_DB: postgres://cairn:${DB_PASSWORD:?}@db/cairn
  CAIRN_PUBLIC_URL: ${PUBLIC_URL:-http://localhost:7420}

services:
  proxy:
    <<: *cairn
    environment:
      <<: *environment
      CAIRN_ROLE: control,proxy
    ports:
      - 127.0.0.1:7420:7420
    volumes:
      - proxy:/data

  replica:
    <<: *cairn
    environment:
      <<: *environment
      CAIRN_ROLE: git,worker
      CAIRN_REPOS: /repos/git
      CAIRN_OBJECTS: /repos/objects
    deploy:
      replicas: 3
    volumes:
      - repos:/repos

  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: cairn
      POSTGRES_PASSWORD: ${DB_PASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cairn]
      interval: 2s
      retries: 30
    volumes:
      - db:/var/lib/postgresql/data

volumes:
  db:
  proxy:
  repos:
