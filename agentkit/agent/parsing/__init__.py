"""Reading a completion: as the model meant it (`tolerant`), or as LangChain does."""
