"""Naming what went wrong in a step: its span, its cause and its cure."""

from agentkit.agent.findings.diagnosis import diagnose, distinct, step_limit
from agentkit.agent.findings.kinds import FORMAT_FAILURES, is_fault, title

__all__ = ["FORMAT_FAILURES", "diagnose", "distinct", "is_fault", "step_limit", "title"]
