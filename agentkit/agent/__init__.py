"""The loop, and all that reads or explains a completion."""
