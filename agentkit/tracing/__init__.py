"""Sending runs to LangChain callbacks, LangSmith, OTLP collectors and Weights & Biases."""

from agentkit.tracing.dispatch import destinations, flush, traced

__all__ = ["destinations", "flush", "traced"]
