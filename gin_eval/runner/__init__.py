"""Live play: buying replies within limits and budget, in any number of processes."""
