format: 1
about: One worked example teaches a small model the format. Without the stop, it does the sum itself.
prefix: 'Answer the question. You cannot do arithmetic yourself, so use this tool:'
format_instructions: |-
  Follow the example. The action is always one of [{tool_names}].

  Question: What is 4821 * 36?
  Thought: I need the calculator.
  Action: Calculator
  Action Input: 4821 * 36
  Observation: 173556
  Thought: I have the result.
  Final Answer: 173556
suffix: |-
  Question: {input}
  Thought:{agent_scratchpad}
tools:
- use: calculator
  name: Calculator
  description: Works out one arithmetic expression.
stop:
- "\nQuestion:"
questions:
- What is 37593 * 67?
- What is 86405 * 473?
- A crate holds 1248 jars. How many jars are in 379 crates?
