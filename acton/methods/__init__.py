"""Ways to turn motion into one vector per frame."""
