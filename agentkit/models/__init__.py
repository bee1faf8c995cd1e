"""Reaching models: connections, the LangChain adapter and the embedded server."""
