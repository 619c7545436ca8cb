"""Questions that take several runs: which config is better, and how far an agent can be exploited."""
