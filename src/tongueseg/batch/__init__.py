"""Running over many photos: finding the inputs, on this machine or on a cluster."""
