format: 1
about: Two tools in a chain. One result feeds the next action, and the Math tool makes a model call of its own.
prefix: 'Answer the question. Look up every fact and work out every sum with these tools:'
format_instructions: |-
  Follow the example. The action is always one of [{tool_names}].

  Question: When did the Suez Canal open? What is 2000 minus that year?
  Thought: First I look up the year.
  Action: Wikipedia
  Action Input: Suez Canal
  Observation: The Suez Canal is a waterway in Egypt that opened in 1869.
  Thought: The year is 1869. Now I need the Math tool.
  Action: Math
  Action Input: 2000 minus 1869
  Observation: 131
  Thought: I have both results.
  Final Answer: It opened in 1869, and 2000 minus 1869 is 131.
suffix: |-
  Question: {input}
  Thought:{agent_scratchpad}
tools:
- use: wikipedia
  name: Wikipedia
  description: Finds people, places and events. The input is a search query.
  results: 1
  max_chars: 1200
- use: llm-math
  name: Math
  description: Answers a maths question that is asked in words.
  timeout: 120
stop:
- "\nQuestion:"
questions:
- When was the first FIFA World Cup held? What is 2030 minus that year?
- In which year was Ada Lovelace born? What is that year times 37?
