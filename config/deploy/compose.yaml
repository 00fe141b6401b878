# The large size on one machine. docs/hosting.md says how to start it.
name: waggle

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-waggle: &waggle
  <<: *service
  build: ../..
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    WAGGLE_URL: ${WAGGLE_URL:?Set WAGGLE_URL to the address of the site, such as https://waggle.example}
    # Docker chooses the proxy's address from these. Waggle has no published port, so nobody else can call it.
    WAGGLE_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    DATABASE_URL: postgresql://waggle@postgres/waggle
    PGPASSFILE: /secrets/pgpass
    REDIS_URL: redis://redis:6379/0
    # These are passed on when they are set in the shell or in .env.
    WAGGLE_EMAIL_URL:
    WAGGLE_EMAIL_FROM:
    WAGGLE_GITHUB_ID:
    WAGGLE_GITHUB_SECRET:
    WAGGLE_SIGN_UP:
  # Any other setting in docs/running.md.
  env_file:
    - path: .env
      required: false
  volumes:
    - data:/data
    - secrets:/secrets:ro
  networks: [front, back]
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  proxy:
    <<: *service
    image: caddy:2
    environment:
      WAGGLE_URL: ${WAGGLE_URL}
      WAGGLE_UPSTREAM: web:8000
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [front]

  web:
    <<: *waggle
    command: [waggle, serve, --host, 0.0.0.0, --no-worker]

  worker:
    <<: *waggle
    command: [waggle, worker]
    # It has no port, and ends by itself if it can no longer work.
    healthcheck:
      disable: true

  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: waggle
      POSTGRES_PASSWORD_FILE: /secrets/postgres
    shm_size: 256mb
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/secrets:ro
    networks: [back]
    healthcheck:
      # Over TCP, because the server that sets the database up answers only on a Unix socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, waggle]
      interval: 5s
      start_period: 60s
    depends_on:
      secrets:
        condition: service_completed_successfully

  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --save, ""]
    networks: [back]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  # Makes the database's password, once. Waggle makes its own keys, in the volume "data".
  secrets:
    image: postgres:17
    network_mode: none
    volumes:
      - secrets:/secrets
    entrypoint: [sh, -ec]
    command:
      - |
        umask 077
        cd /secrets
        test -s postgres || od -An -N32 -tx1 /dev/urandom | tr -d ' \n' > postgres
        echo "*:*:*:waggle:$$(cat postgres)" > pgpass
        chown 10001 pgpass

networks:
  front:
  back:
    internal: true

volumes:
  certificates:
  data:
  database:
  secrets:
