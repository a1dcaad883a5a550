# For a Prometheus on the server's own machine. The files that it names go beside it, in /etc/prometheus.
global:
  scrape_interval: 5s
  scrape_timeout: 3s
  evaluation_interval: 5s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: hoseline
    static_configs:
      - targets: ["127.0.0.1:7441"]
    # An observer's token, from `hoseline login prometheus --observer --json`.
    authorization:
      credentials_file: hoseline.token
    scheme: https
    # The server's self-signed certificate. With console_cert, give that one's issuer and name instead.
    tls_config:
      ca_file: hoseline.pem
      server_name: hoseline
