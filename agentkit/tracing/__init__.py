"""Sending runs to other tracing tools."""
