"""How a project comes by Skills of its own: written for it or uploaded, tried on golden cases, and adopted."""
