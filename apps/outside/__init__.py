"""Live apps' requests to outside services, the owners' keys for them, and the webhooks that they send."""
