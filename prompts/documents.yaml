format: 1
about: Two search tools, told apart only by their descriptions and the examples. One reads a local collection, the other the web.
prefix: 'Answer the question. Look it up first, with the tool that fits:'
format_instructions: |-
  Follow the examples. The action is always one of [{tool_names}].

  Question: Where was Marie Curie born?
  Thought: This is not about agents, so I search the web.
  Action: Search
  Action Input: Marie Curie birthplace
  Observation: Marie Curie was a physicist, born in Warsaw in 1867.
  Thought: I have the answer.
  Final Answer: She was born in Warsaw.

  Question: What does an agent's tool do?
  Thought: This is about agents, so I search the documents.
  Action: Documents
  Action Input: what an agent's tool does
  Observation: A tool takes a text and returns a result.
  Thought: I have the answer.
  Final Answer: It takes a text and returns a result.
suffix: |-
  Question: {input}
  Thought:{agent_scratchpad}
tools:
- use: documents
  name: Documents
  description: Searches notes on ReAct Playground, agents, scratchpads and stop tokens. The input is a search query.
  collection: manual
  results: 1
  max_chars: 1200
- use: tavily
  name: Search
  description: Searches the web for everything else. The input is a search query.
  results: 1
  max_chars: 1200
stop:
- "\nQuestion:"
questions:
- Which stop modes does ReAct Playground have?
- How tall is Mount Kilimanjaro?
