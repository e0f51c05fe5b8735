"""One description of a moving body: recordings, skeletons, and the form that models see."""
