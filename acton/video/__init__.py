"""From a video's frames to 2D poses. PyAV and LiteRT, of the extra `acton[video]`, are imported only when needed."""
