"""What passes between Waggle and a model. Nothing here imports Django."""
