self-hosted-runner:
  labels:
    - esp32
