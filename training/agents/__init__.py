"""Agents: parsing the texts that name them, making them, and asking them for moves."""

from training.agents import names, sources

# Pickles from version 0.1.0 look for these here.
AgentSource, _Network, _network_agent = sources.AgentSource, names.NetworkName, sources.network_agent
