# Start it with `make up`, which first writes moodvane.toml and the passwords in .env.
# More workers: docker compose up --detach --scale worker=4
name: moodvane

x-service: &service
  restart: unless-stopped
  logging:
    driver: local  # rotates its files, which the default driver doesn't

x-role: &role
  <<: *service
  build: .
  init: true
  env_file: .env  # also for the tokens of sources and channels
  environment:
    MOODVANE_REDIS_URL: redis://:${MOODVANE_REDIS_PASSWORD:?run make up}@redis:6379
    # On the volume below. Set it in .env to use s3://BUCKET/PREFIX instead.
    MOODVANE_TABLE: ${MOODVANE_TABLE:-.moodvane/workspaces}
  volumes:
    - {type: bind, source: ./moodvane.toml, target: /home/moodvane/moodvane.toml, read_only: true}
    - {type: volume, source: roles, target: /home/moodvane/.moodvane}
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9100/health')"]
    interval: 10s
    start_period: 2m

services:
  kafka:
    <<: *service
    image: apache/kafka:4.1.2
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 30s
      start_period: 2m

  redis:
    <<: *service
    image: redis:8
    # A full Redis must refuse writes, which workers retry, and never evict.
    command: [--appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, "${MOODVANE_REDIS_PASSWORD}"]
    volumes: ["redis:/data"]
    environment:
      REDISCLI_AUTH: ${MOODVANE_REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 2m

  ingest:
    <<: *role
    command: ingest --kafka kafka:19092 --demo-if-no-sources --metrics-port 9100

  worker:
    <<: *role
    command: worker --kafka kafka:19092 --demo-if-no-sources --metrics-port 9100
    deploy: {replicas: 2}

  alerter:
    <<: *role
    command: alerter --demo-if-no-sources --metrics-port 9100

  dashboard:
    <<: *role
    command: dashboard --host 0.0.0.0 --port 8501 --no-browser --metrics-port 9100
    ports: ["127.0.0.1:8501:8501"]
    # It opens the workspace that the workers have started.
    depends_on:
      worker: {condition: service_healthy}

volumes:
  kafka:
  redis:
  roles:
