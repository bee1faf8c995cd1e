format: 1
about: Any {name} in a template becomes an input. Here {language} sets the language of the answer, while the labels stay in English.
prefix: 'Answer the question in the language that is asked for. Search once, then answer. This is your tool:'
format_instructions: |-
  Follow the example. The action is always one of [{tool_names}].

  Question: Where was Marie Curie born? (Answer in German.)
  Thought: I should look that up.
  Action: Search
  Action Input: Marie Curie birthplace
  Observation: Marie Curie was a physicist, born in Warsaw in 1867.
  Thought: I now know the final answer. I say it in German.
  Final Answer: Marie Curie wurde in Warschau geboren.
suffix: |-
  Question: {input} (Answer in {language}.)
  Thought:{agent_scratchpad}
tools:
- use: serpapi
  name: Search
  description: Searches the web for current facts. The input is a search query.
  results: 1
  max_chars: 1200
stop:
- "\nQuestion:"
variables:
  language: French
questions:
- How many people live in Iceland?
- How tall is Mount Kilimanjaro?
