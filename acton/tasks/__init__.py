"""What people do with actons: classifying, detecting, composing, and comparing groups."""
