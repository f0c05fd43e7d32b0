"""Times splateval beside its baselines and peers. Run it with scripts/benchmark."""
