"""Lifting: from a person's joints in a picture to level 3D ones. See docs/lifting.md."""
