format: 1
about: The smallest agent. A model sees tokens, not letters, so without the stop its reversed text is a guess.
prefix: 'Answer the question. You cannot spell backwards yourself, so use this tool:'
format_instructions: |-
  Follow the example. The action is always one of [{tool_names}].

  Question: What is harbour in reverse?
  Thought: I need the tool.
  Action: reverse_string
  Action Input: harbour
  Observation: ruobrah
  Thought: I copy the result.
  Final Answer: ruobrah
suffix: |-
  Question: {input}
  Thought:{agent_scratchpad}
tools:
- use: reverse
  name: reverse_string
  description: Writes a text backwards.
stop:
- "\nQuestion:"
questions:
- What is playground in reverse?
- Write kaleidoscope backwards.
