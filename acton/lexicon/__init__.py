"""From frame features to actons."""
