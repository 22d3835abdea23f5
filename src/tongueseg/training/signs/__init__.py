"""Training the network that grades cracks and tooth marks."""
