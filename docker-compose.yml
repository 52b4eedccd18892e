# One node with SQLite:                 docker compose up -d
# Three nodes, PostgreSQL and NATS:     docker compose up -d cluster
#
# Variables, from the shell or a .env file beside this one:
#   WORLD                  the world folder; the demo if unset
#   WORLD_ACCESS           rw lets a reload pull the folder's git checkout; ro if unset
#   DOMAIN                 serves HTTPS under this name, on ports 80 and 443, with a certificate that Caddy gets
#   PORT                   without DOMAIN, where plain HTTP is published; 8080 if unset
#   TRUSTED_PROXIES        the addresses or ranges of your own proxies in front, with spaces between
#   DORMOUSE_ADMIN_TOKEN   without it, each node makes up its own and prints it
#   POSTGRES_PASSWORD      needed by the cluster; it goes into a URL, so use letters and digits

name: dormouse

x-settings: &settings
  DORMOUSE_ADMIN_TOKEN: ${DORMOUSE_ADMIN_TOKEN:-}
  DORMOUSE_TRUSTED_PROXIES: 10.213.0.0/24 ${TRUSTED_PROXIES:-}

x-server: &server
  build: .
  command: [serve, /world]
  restart: unless-stopped
  stop_grace_period: 60s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [inside, outbound]

x-node: &node
  <<: *server
  profiles: [cluster]
  environment:
    <<: *settings
    DORMOUSE_DATABASE: postgres://dormouse:${POSTGRES_PASSWORD:-}@postgres:5432/dormouse
    DORMOUSE_NATS: nats://nats:4222
  volumes:
    - ${WORLD:-./config/world}:/world:ro
  depends_on:
    postgres: { condition: service_healthy }
    nats: { condition: service_healthy }

x-site: &site
  SITE: ${DOMAIN:-:8080}
  TRUSTED_PROXIES: ${TRUSTED_PROXIES:-}

x-proxy: &proxy
  image: caddy:2-alpine
  command: [caddy, run, --config, /etc/caddy/Caddyfile]
  restart: unless-stopped
  volumes:
    - ./config/Caddyfile:/etc/caddy/Caddyfile:ro
    - certificates:/data
  networks: [default, inside]
  # Without DOMAIN, the last two take no fixed port of the host, and nothing listens behind them.
  ports: ["${PORT:-8080}:8080", "${DOMAIN:+80:}80", "${DOMAIN:+443:}443"]

services:
  dormouse:
    <<: *server
    environment:
      <<: *settings
      DORMOUSE_DATABASE: /data/dormouse.db
    volumes:
      - ${WORLD:-./config/world}:/world:${WORLD_ACCESS:-ro}
      - data:/data

  proxy:
    <<: *proxy
    # Not /healthz: a lone node plays on while its database fails, and there is no other to send players to.
    environment: { <<: *site, NODES: "dormouse:8080", HEALTH_PATH: /info }
    depends_on: [dormouse]

  cluster:
    <<: *proxy
    profiles: [cluster]
    environment: { <<: *site, NODES: "node1:8080 node2:8080 node3:8080", HEALTH_PATH: /healthz }
    depends_on: [node1, node2, node3]

  node1: { <<: *node, hostname: node1 }
  node2: { <<: *node, hostname: node2 }
  node3: { <<: *node, hostname: node3 }

  postgres:
    image: postgres:15-alpine
    profiles: [cluster]
    restart: unless-stopped
    environment:
      POSTGRES_USER: dormouse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [inside]
    healthcheck:
      # Over TCP, since the image first runs a server on a Unix socket alone while it sets up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dormouse]
      interval: 2s
      retries: 30

  nats:
    image: nats:2-alpine
    profiles: [cluster]
    command: [nats-server, --port, "4222", --http_port, "8222"]
    restart: unless-stopped
    networks: [inside]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 2s
      retries: 30

networks:
  # Its gateway, 10.213.1.1, is the address that a proxy on the host comes from.
  default:
    ipam:
      config:
        - subnet: 10.213.1.0/24
  # How nodes reach hooks, sign-in providers and git.
  outbound:
  inside:
    internal: true
    ipam:
      config:
        - subnet: 10.213.0.0/24

volumes:
  certificates:
  data:
  postgres:
