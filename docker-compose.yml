name: groundgraph

x-groundgraph: &groundgraph
  build:
    context: .
    target: service
  init: true
  environment:
    NEO4J_URI: bolt://neo4j:7687
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?choose a password of 8 or more characters, with no slash}
    GROUNDGRAPH_JOBS_URL: postgresql://groundgraph@postgres/groundgraph
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the job store}
    GROUNDGRAPH_MODEL_FAST: ${GROUNDGRAPH_MODEL_FAST:-}
    GROUNDGRAPH_MODEL_STANDARD: ${GROUNDGRAPH_MODEL_STANDARD:-}
    GROUNDGRAPH_MODEL_STRONG: ${GROUNDGRAPH_MODEL_STRONG:-}
  depends_on:
    neo4j:
      condition: service_healthy
    postgres:
      condition: service_healthy
  restart: unless-stopped

services:
  neo4j:
    build:
      context: .
      target: neo4j
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose a password of 8 or more characters, with no slash}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none';
        object-src 'none'; frame-ancestors 'none';
        connect-src 'self' ws://127.0.0.1:* ws://localhost:* http://127.0.0.1:* http://localhost:*
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
      NEO4J_db_tx__log_preallocate: "false"
      NEO4J_db_tx__log_rotation_size: 16m
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_db_checkpoint_interval_time: 1m
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${NEO4J_PAGE_CACHE:-1g}
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j-data:/data
      - neo4j-logs:/logs
    healthcheck:
      # A query, because the ports open before the database does.
      test: ["CMD-SHELL", 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN 1"']
      interval: 15s
      timeout: 15s
      start_period: 60s
    stop_grace_period: 2m
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: groundgraph
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the job store}
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which it opens only once it has set itself up.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "groundgraph"]
      interval: 5s
    restart: unless-stopped

  # It needs a token: docker compose exec service groundgraph tokens create NAME --write
  service:
    <<: *groundgraph
    command: ["groundgraph", "serve", "--host", "0.0.0.0", "--port", "8000", "--no-worker"]
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - service-home:/home/groundgraph

  worker:
    <<: *groundgraph
    command: ["groundgraph", "worker"]
    healthcheck:
      disable: true
    stop_grace_period: 30s
    volumes:
      - worker-home:/home/groundgraph

volumes:
  neo4j-data:
  neo4j-logs:
  postgres-data:
  service-home:
  worker-home:
