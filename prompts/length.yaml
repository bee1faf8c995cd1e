format: 1
about: The tool counts every character that it is given, so a stray quote or a leaked stop token changes the answer.
prefix: 'Answer the question. You cannot count characters yourself, so use this tool:'
format_instructions: |-
  Follow the example. The action is always one of [{tool_names}].

  Question: How many characters are in the word lighthouse?
  Thought: I need the tool.
  Action: get_text_length
  Action Input: lighthouse
  Observation: 10
  Thought: I have the result.
  Final Answer: 10
suffix: |-
  Question: {input}
  Thought:{agent_scratchpad}
tools:
- use: length
  name: get_text_length
  description: Counts the characters in a text.
dialect: react
stop:
- "\nQuestion:"
questions:
- How many characters are in the word incomprehensibilities?
- How long is the text "the quick brown fox"?
