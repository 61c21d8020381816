"""Wi-Fi, login and the MQTT link."""
