description: No network but the model gateway.
network: none
