"""ReAct Playground: see what an agent read, what it wrote, and what it made up."""
