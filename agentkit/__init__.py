"""ReAct Playground: see what an agent read, what it wrote, and what it made up."""

__version__ = "0.1.0"
