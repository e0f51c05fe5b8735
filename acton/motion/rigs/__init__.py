"""Motion as rotations of a hierarchy of bones: posing it, retargeting it, and pinning its feet."""
