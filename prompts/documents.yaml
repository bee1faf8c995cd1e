format: 1
about: Two search tools, told apart only by their descriptions and the examples. One reads a local collection, the other the web.
prefix: 'Answer the question. Search once, with the tool that fits, then answer:'
format_instructions: |-
  Follow the examples. The action is always one of [{tool_names}].

  Question: Where was Marie Curie born?
  Thought: I need a fact about the world, so I use Search.
  Action: Search
  Action Input: Marie Curie birthplace
  Observation: Marie Curie was a physicist, born in Warsaw in 1867.
  Thought: I now know the final answer.
  Final Answer: Marie Curie was born in Warsaw.

  Question: What does an agent's tool do?
  Thought: I need a fact about software, so I use Documents.
  Action: Documents
  Action Input: what an agent's tool does
  Observation: A tool takes a text and returns a result.
  Thought: I now know the final answer.
  Final Answer: An agent's tool takes a text and returns a result.
suffix: |-
  Question: {input}
  Thought:{agent_scratchpad}
tools:
- use: documents
  name: Documents
  description: Finds facts about software, such as ReAct Playground and its agents. The input is a search query.
  collection: manual
  results: 1
  max_chars: 1200
- use: tavily
  name: Search
  description: Finds facts about the world, on the web. The input is a search query.
  results: 1
  max_chars: 1200
stop:
- "\nQuestion:"
questions:
- Which stop modes does ReAct Playground have?
- How tall is Mount Kilimanjaro?
