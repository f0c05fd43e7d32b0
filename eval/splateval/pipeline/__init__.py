"""Works out what still needs scoring, and drives reader, metrics and writer."""
