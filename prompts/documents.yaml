format: 1
about: Two search tools, told apart only by their descriptions and the examples. One reads a local collection, the other the web.
prefix: 'Answer the question. Search once, with the tool that fits, then answer:'
format_instructions: |-
  Follow the examples. The action is always one of [{tool_names}].

  Question: Where was Marie Curie born?
  Thought: This is not about agents, so I search the web.
  Action: Search
  Action Input: Marie Curie birthplace
  Observation: Marie Curie
  Marie Curie was a physicist, born in Warsaw in 1867.

  Pierre Curie
  Pierre Curie was a physicist from Paris.
  Thought: I now know the final answer.
  Final Answer: Marie Curie was born in Warsaw.

  Question: What does an agent's tool do?
  Thought: This is about agents, so I search the documents.
  Action: Documents
  Action Input: what an agent's tool does
  Observation: Source: tools.md
  A tool takes a text and returns a result.

  Source: models.md
  A model writes text.
  Thought: I now know the final answer.
  Final Answer: An agent's tool takes a text and returns a result.
suffix: |-
  Question: {input}
  Thought:{agent_scratchpad}
tools:
- use: documents
  name: Documents
  description: Searches notes on ReAct Playground, agents, scratchpads and stop tokens. The input is a search query.
  collection: manual
  results: 2
  max_chars: 1200
- use: tavily
  name: Search
  description: Searches the web for everything else. The input is a search query.
  max_chars: 1200
stop:
- "\nQuestion:"
questions:
- Which stop modes does ReAct Playground have?
- How tall is Mount Kilimanjaro?
