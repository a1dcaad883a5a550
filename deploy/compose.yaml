# The host needs sysctl.conf too: a container cannot raise that limit for itself.
name: hoseline

services:
  server:
    image: hoseline
    build:
      context: ..
      dockerfile: deploy/Containerfile
    pull_policy: never
    # A restarted server resumes its incident.
    restart: always
    stop_grace_period: 15s
    ports:
      - "7440:7440/udp"
      - "7441:7441/tcp"
    volumes:
      - data:/var/lib/hoseline
      - ./hoseline.toml:/etc/hoseline/hoseline.toml:ro
    environment:
      HOSELINE_LOG: info
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    # Rotates, so that logs cannot fill the disk that holds the record.
    logging:
      driver: local

volumes:
  data:
