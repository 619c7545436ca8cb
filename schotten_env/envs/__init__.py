"""The environments: thin adapters from the engine to each library's interface."""
