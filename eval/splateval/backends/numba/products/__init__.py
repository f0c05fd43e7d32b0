"""Three ways to do Winograd's matrix products. The transforms and the schedule are the same for all."""
