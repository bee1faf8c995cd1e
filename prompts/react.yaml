format: 1
about: LangChain's stock prompt, as create_react_agent sends it. It describes the format but shows no example, so small models stumble.
tool_line: '{name}{signature} - {description}'
dialect: react
tools:
- use: calculator
  name: Calculator
  description: Works out one arithmetic expression, such as 12 * (3 + 4).
questions:
- What is 37593 * 67?
- What is 918270 / 27?
